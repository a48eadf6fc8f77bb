package shell

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"mvdan.cc/sh/v3/syntax"
)

// A walker collects the commands of a syntax tree.
type walker struct {
	env    Env
	line   Line
	source string    // of the script being walked
	out    []Command // found in it so far
	err    error

	unsure    []string            // a word that holds one of these is a [Word.Guess]
	functions map[string]function // that the line has defined so far

	depth, steps, bytes, expanded int
	unordered                     int // above 0 within what makes a command [Command.Unordered]
}

func (w *walker) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// step counts a unit of work, and reports whether the walk may go on.
func (w *walker) step() bool {
	if w.steps++; w.steps > maxSteps || w.depth > maxDepth {
		w.fail(errTooComplex)
	}
	return w.err == nil
}

// outOfOrder marks commands as [Command.Unordered] until the result is called.
func (w *walker) outOfOrder() (end func()) {
	w.unordered++
	return func() { w.unordered-- }
}

func (w *walker) text(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(w.source))
	return w.source[min(int(n.Pos().Offset()), end):end]
}

// stmts walks statements, and returns what they print if there is only one.
func (w *walker) stmts(list []*syntax.Stmt, s *scope) (printed *Word) {
	w.depth++
	for _, st := range list {
		before := *s
		if text := w.stmt(st, s); len(list) == 1 {
			printed = text
		}
		for _, name := range s.skippables[len(before.skippables):] {
			if !leavesOnFailure(st) {
				s.doubt(name)
			}
		}
		s.skippables = before.skippables
		switch {
		case s.dir == before.dir || leavesOnFailure(st):
		case before.fallback != "" && strings.HasPrefix(s.dir, before.dir+"/"): // it builds on an unchecked cd
			s.fallback, s.skippable = before.fallback, s.skippable || before.skippable
		default:
			s.fallback = before.dir
		}
	}
	w.depth--
	return printed
}

// stmt walks one statement, and returns what it prints if the line spells that out.
func (w *walker) stmt(st *syntax.Stmt, s *scope) *Word {
	if w.steps += len(s.vars) / 8; !w.step() { // a fork copies the variables
		return nil
	}
	if st.Background {
		s = s.fork()
		defer w.outOfOrder()()
	}
	c := Command{Dir: s.dir, Fallback: s.fallback, Skippable: s.skippable, Stdin: s.stdin}
	for _, r := range st.Redirs {
		redirect := w.redirect(r, s)
		c.Redirects = append(c.Redirects, redirect)
		switch redirect.Kind {
		case Heredoc:
			c.Stdin = &redirect.Target
		case Read:
			c.Stdin = redirect.Target.content
		}
	}
	if call, ok := st.Cmd.(*syntax.CallExpr); ok {
		return w.call(call, c, s)
	}
	if len(c.Redirects) > 0 {
		w.out = append(w.out, c)
	}
	outer := s.stdin
	s.stdin = c.Stdin
	printed := w.compound(st.Cmd, s)
	s.stdin = outer
	return printed
}

func (w *walker) call(call *syntax.CallExpr, c Command, s *scope) *Word {
	c.Words = w.fields(call.Args, s)
	for _, a := range call.Assigns {
		assign := w.assign(a, s)
		c.Assigns = append(c.Assigns, assign)
		if len(call.Args) == 0 {
			s.set(assign.Name, assign.Value)
		}
	}
	w.out = append(w.out, w.follow(c, s))
	return printed(c)
}

// printed returns the output of a command that only repeats text from the line.
func printed(c Command) *Word {
	args := c.Args()
	switch c.Name() {
	case "cat":
		if len(args) == 0 {
			return c.Stdin
		}
	case "find":
		if f := readFind(args); !f.acts {
			return &f.result
		}
	case "grep", "egrep":
		if c.Stdin != nil && c.Stdin.Found {
			return filtered(*c.Stdin, c)
		}
	case "echo", "printf":
		text := concat(Flags{InOrder: true}.Parse(args).Operands, " ")
		if len(args) > 1 && strings.HasPrefix(args[0].Text, "%s") {
			text = concat(args[1:], "\n")
		}
		text.Text = strings.ReplaceAll(text.Text, `\n`, "\n")
		return &text
	}
	return nil
}

func (w *walker) assign(a *syntax.Assign, s *scope) Assign {
	if !a.Append && a.Array == nil && a.Index == nil {
		return Assign{a.Name.Value, w.value(a.Value, s)}
	}
	w.line.Evaluates = w.line.Evaluates || a.Index != nil || a.Array != nil
	value, old := gap("${"+a.Name.Value+"}", false), s.vars[a.Name.Value].items
	if a.Array == nil || a.Append && old == nil ||
		slices.ContainsFunc(a.Array.Elems, func(e *syntax.ArrayElem) bool { return e.Index != nil || e.Value == nil }) {
		w.nested(a, s)
		return Assign{a.Name.Value, value}
	}
	var items []Word
	if a.Append {
		items = slices.Clone(*old)
		w.steps += len(items)
	}
	for _, e := range a.Array.Elems {
		items = append(items, w.fields([]*syntax.Word{e.Value}, s)...)
	}
	value.items, value.Listed = &items, slices.ContainsFunc(items, func(item Word) bool { return item.Listed })
	return Assign{a.Name.Value, value}
}

func (w *walker) redirect(r *syntax.Redirect, s *scope) Redirect {
	if r.N != nil && strings.HasPrefix(r.N.Value, "{") { // {NAME}>file sets NAME
		w.line.Evaluates = true
	}
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
		return Redirect{Heredoc, w.heredoc(r, s)}
	}
	target := w.value(r.Word, s)
	descriptor := target.Known() && strings.Trim(target.Text, "0123456789-") == ""
	switch {
	case r.Op == syntax.WordHdoc:
		return Redirect{Heredoc, target}
	case r.Op == syntax.RdrIn:
		return Redirect{Read, target}
	case r.Op == syntax.DplIn, r.Op == syntax.DplOut && descriptor:
		return Redirect{Duplicate, target}
	}
	return Redirect{Write, target}
}

func (w *walker) heredoc(r *syntax.Redirect, s *scope) Word {
	if r.Hdoc == nil {
		return Word{}
	}
	quoted := strings.ContainsAny(w.text(r.Word), `'"\`)
	pieces := make([]Word, len(r.Hdoc.Parts))
	for i, part := range r.Hdoc.Parts {
		switch lit, ok := part.(*syntax.Lit); {
		case ok && quoted:
			pieces[i] = Literal(lit.Value)
		case ok:
			pieces[i] = Literal(unescape(lit.Value, "$`\\"))
		default:
			pieces[i] = w.part(part, s, true)
		}
	}
	return w.sized(concat(pieces, ""))
}

// declare walks export, local and their like.
func (w *walker) declare(d *syntax.DeclClause, s *scope) {
	c := Command{Dir: s.dir, Words: []Word{Literal(d.Variant.Value)}}
	for _, a := range d.Args {
		if a.Name != nil && d.Variant.Value == "export" {
			s.exported = append(s.exported, a.Name.Value)
		}
		switch {
		case a.Name == nil:
			c.Words = append(c.Words, w.value(a.Value, s))
		case a.Naked && a.Index == nil:
			c.Words = append(c.Words, Literal(a.Name.Value))
		default:
			assign := w.assign(a, s)
			s.set(assign.Name, assign.Value)
			c.Words = append(c.Words, concat([]Word{Literal(assign.Name), assign.Value}, "="))
		}
	}
	w.out = append(w.out, c)
}

// nested walks the commands that hide in a node which is not itself one.
func (w *walker) nested(node syntax.Node, s *scope) {
	syntax.Walk(node, func(n syntax.Node) bool {
		var inner []*syntax.Stmt
		switch n := n.(type) {
		case *syntax.CmdSubst:
			inner = n.Stmts
		case *syntax.ProcSubst:
			inner = n.Stmts
		case *syntax.Stmt:
			inner = []*syntax.Stmt{n}
		case *syntax.ParamExp:
			w.sideEffects(n, s)
			return w.step()
		case *syntax.ArithmExp:
			w.line.Evaluates = w.line.Evaluates || !onlyNumbers(n.X)
			return w.step()
		case *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			w.line.Evaluates = true
			return w.step()
		case *syntax.BinaryTest:
			w.line.Evaluates = w.line.Evaluates || slice.Among(n.Op.String(), "-eq -ne -lt -le -gt -ge")
			return w.step()
		case *syntax.UnaryTest:
			w.line.Evaluates = w.line.Evaluates || n.Op == syntax.TsVarSet
			return w.step()
		default:
			return w.step()
		}
		w.output(inner, s)
		return false
	})
}

// sideEffects notes what an expansion does beside giving a value.
func (w *walker) sideEffects(p *syntax.ParamExp, s *scope) {
	if p.Excl || p.Index != nil || p.Slice != nil || p.Exp != nil && p.Exp.Op == syntax.OtherParamOps {
		w.line.Evaluates = true
	}
	if p.Param != nil && p.Exp != nil && (p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull) {
		w.line.Evaluates = w.line.Evaluates || !harmlessVariable(p.Param.Value)
		s.forget(p.Param.Value)
	}
}

// onlyNumbers reports whether arithmetic names no variable, whose value Bash
// would evaluate in turn.
func onlyNumbers(x syntax.ArithmExpr) bool {
	switch x := x.(type) {
	case *syntax.BinaryArithm:
		return onlyNumbers(x.Y) && onlyNumbers(x.X)
	case *syntax.UnaryArithm:
		return onlyNumbers(x.X)
	case *syntax.ParenArithm:
		return onlyNumbers(x.X)
	case *syntax.Word:
		return x.Lit() != "" && strings.Trim(x.Lit(), "0123456789") == ""
	}
	return false
}
