package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxRounds is the longest list over which a loop is followed item by item.
const maxRounds = 16

// A walker collects the commands of a syntax tree.
type walker struct {
	env    Env
	line   Line
	source string    // of the script being walked
	out    []Command // found in it so far
	err    error

	depth, steps, bytes, expanded int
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

func (w *walker) text(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(w.source))
	return w.source[min(int(n.Pos().Offset()), end):end]
}

func (w *walker) stmts(list []*syntax.Stmt, s *scope) {
	w.depth++
	for _, st := range list {
		before := s.dir
		w.stmt(st, s)
		if binary, ok := st.Cmd.(*syntax.BinaryCmd); s.dir != before && (!ok || binary.Op != syntax.OrStmt) {
			s.fallback = before
		}
	}
	w.depth--
}

// stmt walks one statement, and returns what it prints if the line spells that out.
func (w *walker) stmt(st *syntax.Stmt, s *scope) *Word {
	if w.steps += len(s.vars) / 8; !w.step() { // a fork copies the variables
		return nil
	}
	if st.Background {
		s = s.fork()
	}
	c := Command{Dir: s.dir, Fallback: s.fallback, Stdin: s.stdin}
	for _, r := range st.Redirs {
		redirect := w.redirect(r, s)
		c.Redirects = append(c.Redirects, redirect)
		switch redirect.Kind {
		case Heredoc:
			c.Stdin = &redirect.Target
		case Read:
			c.Stdin = nil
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
	if a.Append || a.Array != nil || a.Index != nil {
		w.nested(a, s)
		w.line.Evaluates = w.line.Evaluates || a.Index != nil || a.Array != nil
		return Assign{a.Name.Value, gap("${"+a.Name.Value+"}", false)}
	}
	return Assign{a.Name.Value, w.value(a.Value, s)}
}

func (w *walker) redirect(r *syntax.Redirect, s *scope) Redirect {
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
		s.forgetAll()
		w.maybe(slices.Concat(c.Cond, c.Do), s)
	case *syntax.ForClause:
		w.forClause(c, s)
	case *syntax.CaseClause:
		w.nested(c.Word, s)
		for _, item := range c.Items {
			w.fields(item.Patterns, s)
			w.maybe(item.Stmts, s)
		}
	case *syntax.FuncDecl:
		w.line.Defines = true
		w.maybe([]*syntax.Stmt{c.Body}, s)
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

func (w *walker) binary(c *syntax.BinaryCmd, s *scope) *Word {
	switch c.Op {
	case syntax.AndStmt:
		w.stmt(c.X, s)
		before := s.fork()
		printed := w.stmt(c.Y, s)
		for name, old := range before.vars {
			if s.vars[name] != old { // the right side may be skipped
				s.forget(name)
			}
		}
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
		s.forgetAll()
		w.maybe(c.Do, s)
		return
	}
	items := w.fields(loop.Items, s)
	if len(items) == 0 || len(items) > maxRounds {
		items = []Word{gap("${"+loop.Name.Value+"}", true)}
	}
	for _, item := range items {
		if item.Glob || item.Gaps {
			s.forgetAll()
		}
		s.set(loop.Name.Value, item)
		if name := loop.Name.Value; !HarmlessVariable(name) && name == strings.ToUpper(name) { // such as PATH
			w.out = append(w.out, Command{Dir: s.dir, Assigns: []Assign{{name, item}}})
		}
		w.maybe(c.Do, s)
	}
}

// declare walks export, local and their like.
func (w *walker) declare(d *syntax.DeclClause, s *scope) {
	c := Command{Dir: s.dir, Words: []Word{Literal(d.Variant.Value)}}
	for _, a := range d.Args {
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
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			w.line.Evaluates = true
			return w.step()
		case *syntax.BinaryTest:
			w.line.Evaluates = w.line.Evaluates || among(n.Op.String(), "-eq -ne -lt -le -gt -ge")
			return w.step()
		case *syntax.UnaryTest:
			w.line.Evaluates = w.line.Evaluates || n.Op == syntax.TsVarSet
			return w.step()
		default:
			return w.step()
		}
		w.line.Substitutes = true
		w.stmts(inner, s.fork())
		return false
	})
}

// sideEffects notes what an expansion does beside giving a value.
func (w *walker) sideEffects(p *syntax.ParamExp, s *scope) {
	if p.Excl || p.Index != nil || p.Slice != nil || p.Exp != nil && p.Exp.Op == syntax.OtherParamOps {
		w.line.Evaluates = true
	}
	if p.Param != nil && p.Exp != nil && (p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull) {
		s.forget(p.Param.Value)
	}
}
