package state

import (
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/model"
)

// LessonsFile holds the lessons of finished features.
const LessonsFile = project.OwnDir + "/lessons.json"

const maxKeptLessons = 200

type lessonsFile struct {
	Schema  int      `json:"schema"`
	Lessons []string `json:"lessons"`
}

// KeptLessons returns the lessons that belong to no active feature, oldest first.
func KeptLessons(p project.Project) ([]string, error) {
	content, err := p.Read(LessonsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file lessonsFile
	if err == nil {
		err = json.Unmarshal(bom.Trim(content), &file)
	}
	at := model.Pos{File: p.Path(LessonsFile)}
	if file.Schema > Schema {
		return nil, newer(at, file.Schema)
	}
	if err != nil {
		return nil, model.Diagnostic{
			Rule: ruleDamaged, Severity: model.Error, Pos: at,
			What: "cannot read the kept lessons: " + err.Error(),
			Why:  "ceconv overwrites no file that it cannot read.",
			Fix:  "Mend the file by hand, or move it away.",
		}
	}
	return file.Lessons, nil
}

// KeepLessons adds lessons to those that belong to no active feature.
func KeepLessons(p project.Project, lessons ...string) error {
	return p.Locked(func() error { return keepLessons(p, lessons) })
}

func keepLessons(p project.Project, lessons []string) error {
	if len(lessons) == 0 {
		return nil
	}
	kept, err := KeptLessons(p)
	if err != nil {
		return err
	}
	kept = AddLessons(kept, lessons...)
	content := jsontext.File(lessonsFile{Schema, kept[max(0, len(kept)-maxKeptLessons):]})
	if ignore := project.OwnDir + "/.gitignore"; !p.Has(ignore) {
		if err := p.Replace(ignore, []byte("*\n")); err != nil {
			return err
		}
	}
	return p.Replace(LessonsFile, content)
}

// AddLessons appends, each on one line, the lessons that list lacks.
func AddLessons(list []string, lessons ...string) []string {
	for _, lesson := range lessons {
		if lesson = OneLine(lesson); lesson != "" && !HasLesson(list, lesson) {
			list = append(list, lesson)
		}
	}
	return list
}

// HasLesson reports whether list has the lesson, whatever its case and full stop.
func HasLesson(list []string, lesson string) bool {
	lesson = strings.TrimRight(lesson, ".")
	return slices.ContainsFunc(list, func(other string) bool { return strings.EqualFold(strings.TrimRight(other, "."), lesson) })
}
