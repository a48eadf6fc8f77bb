package shell

import (
	"maps"
	"slices"

	"github.com/ceconv/ceconv/internal/base/slice"
	"mvdan.cc/sh/v3/syntax"
)

// maxRounds is the longest list over which a loop is followed item by item.
const maxRounds = 16

func (w *walker) compound(cmd syntax.Command, s *scope) *Word {
	switch c := cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		return w.binary(c, s)
	case *syntax.Block:
		w.stmts(c.Stmts, s)
	case *syntax.Subshell:
		w.stmts(c.Stmts, s.fork())
	case *syntax.IfClause:
		w.ifClause(c, s)
	case *syntax.WhileClause:
		w.repeat(slices.Concat(c.Cond, c.Do), s)
	case *syntax.ForClause:
		w.forClause(c, s)
	case *syntax.CaseClause:
		w.nested(c.Word, s)
		for _, item := range c.Items {
			w.fields(item.Patterns, s)
			w.maybe(item.Stmts, s)
		}
	case *syntax.FuncDecl:
		w.define(c, s)
	case *syntax.CoprocClause:
		w.line.Evaluates = true // its name is a variable's
		w.nested(c, s)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			w.stmts([]*syntax.Stmt{c.Stmt}, s)
		}
	case *syntax.DeclClause:
		w.declare(c, s)
	case *syntax.TestClause:
		w.nested(c, s)
		w.out = append(w.out, Command{Dir: s.dir, Words: []Word{Literal("[["), Literal(w.text(c.X)), Literal("]]")}})
	default:
		w.nested(c, s)
	}
	return nil
}

// maybe walks statements that may or may not run.
func (w *walker) maybe(list []*syntax.Stmt, s *scope) {
	branch := s.fork()
	w.stmts(list, branch)
	s.merge(branch)
}

// repeat walks a loop's body until its later rounds, which see what earlier ones
// set, can hold nothing new.
func (w *walker) repeat(list []*syntax.Stmt, s *scope) {
	defer w.outOfOrder()()
	for changed := true; changed && w.err == nil; {
		before := maps.Clone(s.vars)
		w.maybe(list, s)
		changed = false
		for name, old := range before {
			changed = changed || s.vars[name] != old
		}
	}
}

// leavesOnFailure reports whether st has the form "a || exit".
func leavesOnFailure(st *syntax.Stmt) bool {
	or, ok := st.Cmd.(*syntax.BinaryCmd)
	return ok && or.Op == syntax.OrStmt && leaves(or.Y)
}

// leaves reports whether st ends in exit or its like.
func leaves(st *syntax.Stmt) bool {
	switch c := st.Cmd.(type) {
	case *syntax.CallExpr:
		return len(c.Args) > 0 && slice.Among(c.Args[0].Lit(), "exit return continue break die")
	case *syntax.Block:
		return len(c.Stmts) > 0 && leaves(c.Stmts[len(c.Stmts)-1])
	}
	return false
}

// mentions reports whether st expands the variable.
func mentions(st *syntax.Stmt, name string) (found bool) {
	syntax.Walk(st, func(n syntax.Node) bool {
		p, ok := n.(*syntax.ParamExp)
		found = found || ok && p.Param != nil && p.Param.Value == name
		return !found
	})
	return found
}

// preparesFolder reports whether st is a mkdir or a cd, which a cd after it all but repeats.
func preparesFolder(st *syntax.Stmt) bool {
	call, ok := st.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && slice.Among(call.Args[0].Lit(), "mkdir cd")
}

// onlyAssigns reports whether st does nothing but set variables.
func onlyAssigns(st *syntax.Stmt) bool {
	switch c := st.Cmd.(type) {
	case *syntax.CallExpr:
		return len(c.Args) == 0
	case *syntax.BinaryCmd:
		return onlyAssigns(c.X) && onlyAssigns(c.Y)
	}
	_, declares := st.Cmd.(*syntax.DeclClause)
	return declares
}

func (w *walker) binary(c *syntax.BinaryCmd, s *scope) *Word {
	switch c.Op {
	case syntax.AndStmt:
		w.stmt(c.X, s)
		before := s.fork()
		printed := w.stmt(c.Y, s)
		// The right side may be skipped. A variable that the left side tests may be set already.
		for name, value := range s.vars {
			if old, had := before.vars[name]; value != old && (had || value.Temporary && mentions(c.X, name)) {
				s.forget(name)
			} else if !had && !onlyAssigns(c.X) {
				s.skippables = append(s.skippables, name)
			}
		}
		s.skippable = s.skippable || s.dir != before.dir && !preparesFolder(c.X)
		return printed
	case syntax.OrStmt:
		failed := s.fork()
		w.stmt(c.X, s)
		dir := failed.dir
		failed.merge(s)
		if _, simple := c.X.Cmd.(*syntax.CallExpr); simple {
			failed.dir = dir // a cd that fails goes nowhere
		}
		dir = failed.dir
		w.stmt(c.Y, failed)
		if failed.dir == dir {
			failed.dir, failed.oldDir, failed.pushed = s.dir, s.oldDir, s.pushed // as in "cd x || exit"
		}
		s.merge(failed)
		return nil
	}
	reader := s.fork()
	reader.stdin = w.stmt(c.X, s.fork())
	return w.stmt(c.Y, reader)
}

func (w *walker) ifClause(c *syntax.IfClause, s *scope) {
	w.stmts(c.Cond, s)
	then := s.fork()
	w.stmts(c.Then, then)
	if c.Else != nil {
		w.ifClause(c.Else, s)
	}
	then.merge(s)
	s.merge(then)
}

func (w *walker) forClause(c *syntax.ForClause, s *scope) {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		w.nested(c.Loop, s)
		w.repeat(c.Do, s)
		return
	}
	items := w.fields(loop.Items, s)
	if len(items) == 0 || len(items) > maxRounds {
		items = []Word{gap("${"+loop.Name.Value+"}", true)}
	}
	for _, item := range items {
		s.set(loop.Name.Value, item)
		if name := loop.Name.Value; !harmlessVariable(name) && !shellVariable(name) { // such as PATH
			w.out = append(w.out, Command{Dir: s.dir, Assigns: []Assign{{name, item}}})
		}
		if item.Glob || item.Gaps {
			w.repeat(c.Do, s)
		} else {
			w.maybe(c.Do, s)
		}
	}
}

// A function is one that the line defines.
type function struct {
	body   *syntax.Stmt
	source string
}

func (w *walker) define(d *syntax.FuncDecl, s *scope) {
	w.line.Defines = true
	defer w.outOfOrder()()
	branch := s.fork()
	branch.setArgs(nil)
	w.stmts([]*syntax.Stmt{d.Body}, branch) // something else may call it, as a trap does
	s.merge(branch)
	if d.Name != nil {
		w.functions[d.Name.Value] = function{d.Body, w.source}
	}
}

// invoke follows a call of one of the line's functions, but not its calls of itself.
func (w *walker) invoke(c Command, f function, s *scope) []Command {
	name, branch := c.Words[0].Text, child(c, s)
	branch.setArgs(&c.Words)
	delete(w.functions, name)
	commands := w.collect(f.source, []*syntax.Stmt{f.body}, branch)
	w.functions[name] = f
	branch.setArgs(nil) // the caller keeps its own
	s.merge(branch)
	return commands
}
