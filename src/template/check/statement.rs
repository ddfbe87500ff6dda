//! Checks the statements of a template, and each macro and snippet with its argument types.

use super::types::{Bindings, Macro};
use super::{Checker, Frame, Origin, Type, add_suggestion};
use crate::rules::EntryKind;
use minijinja::machinery::Span;
use minijinja::machinery::ast::{self, Expr, Stmt};

/// The argument types of a call.
#[derive(Default)]
pub struct Arguments<'r> {
    pub positional: Vec<Type<'r>>,
    pub keyword: Bindings<'r>,
}

const LOOP_FIELDS: &str = "index index0 revindex revindex0 first last length depth depth0 cycle changed";

fn bind_target<'r>(target: &'r Expr<'r>, value_type: Type<'r>, frame: &mut Frame<'r>) {
    let elements = match target {
        Expr::Var(variable) => return drop(frame.locals.insert(variable.id, value_type)),
        Expr::List(list) => &list.items[..],
        Expr::Tuple(tuple) => &tuple.items,
        _ => &[],
    };
    (elements.iter()).for_each(|element| bind_target(element, Type::Unknown, frame));
}

impl<'r> Checker<'r> {
    fn check_body(&mut self, body: &'r [Stmt<'r>], frame: &mut Frame<'r>) {
        body.iter().for_each(|statement| self.check_statement(statement, frame));
    }

    pub(super) fn check_statement(&mut self, statement: &'r Stmt<'r>, frame: &mut Frame<'r>) {
        match statement {
            Stmt::EmitRaw(_) | Stmt::Continue(_) | Stmt::Break(_) => {}
            Stmt::Template(template) => self.check_body(&template.children, frame),
            Stmt::Block(block) => self.check_body(&block.body, frame),
            Stmt::AutoEscape(block) => self.check_body(&block.body, frame),
            Stmt::EmitExpr(emit) => drop(self.check_expression(&emit.expr, frame)),
            Stmt::Do(do_statement) => drop(self.check_call(&do_statement.call, frame)),
            Stmt::IfCond(branch) => {
                self.check_expression(&branch.expr, frame);
                self.check_body(&branch.true_body, frame);
                self.check_body(&branch.false_body, frame);
            }
            Stmt::ForLoop(for_loop) => {
                let (item_type, mut inner_frame) =
                    (self.check_expression(&for_loop.iter, frame).get_item_type(), frame.clone());
                let adjacent_items = ["previtem", "nextitem"].map(|name| (name, item_type.clone()));
                let fields = LOOP_FIELDS.split(' ').map(|name| (name, Type::Unknown));
                inner_frame.locals.insert("loop", Type::from_fields(fields.chain(adjacent_items)));
                bind_target(&for_loop.target, item_type, &mut inner_frame);
                (for_loop.filter_expr.iter()).for_each(|filter| drop(self.check_expression(filter, &inner_frame)));
                self.check_body(&for_loop.body, &mut inner_frame);
                self.check_body(&for_loop.else_body, frame);
            }
            Stmt::WithBlock(block) => {
                let mut inner_frame = frame.clone();
                for (target, value) in &block.assignments {
                    bind_target(target, self.check_expression(value, &inner_frame), &mut inner_frame);
                }
                self.check_body(&block.body, &mut inner_frame);
            }
            Stmt::Set(set) => bind_target(&set.target, self.check_expression(&set.expr, frame), frame),
            Stmt::SetBlock(set) => {
                (set.filter.iter()).for_each(|filter| drop(self.check_expression(filter, frame)));
                self.check_body(&set.body, frame);
                bind_target(&set.target, Type::Unknown, frame);
            }
            Stmt::FilterBlock(block) => {
                self.check_expression(&block.filter, frame);
                self.check_body(&block.body, frame);
            }
            Stmt::Macro(definition) => {
                let macro_type = Macro { definition, origin: frame.origin, closure: frame.locals.clone() };
                frame.locals.insert(definition.name, Type::Macro(macro_type.into()));
            }
            Stmt::CallBlock(block) => {
                self.check_call(&block.call, frame);
                let (caller, mut inner_frame) = (&block.macro_decl, frame.clone());
                (caller.args.iter()).for_each(|name| bind_target(name, Type::Unknown, &mut inner_frame));
                self.check_body(&caller.body, &mut inner_frame);
            }
            Stmt::Include(include) => drop(self.check_import(&include.name, frame)),
            Stmt::Extends(extends) => drop(self.check_import(&extends.name, frame)),
            Stmt::Import(import) => {
                let module = Type::from_fields(self.check_import(&import.expr, frame));
                bind_target(&import.name, module, frame);
            }
            Stmt::FromImport(import) => {
                let module = Type::from_fields(self.check_import(&import.expr, frame));
                for (name, alias) in &import.names {
                    if let Expr::Var(variable) = name {
                        let value_type = self.resolve_field(module.clone(), variable.id, name.span(), frame);
                        bind_target(alias.as_ref().unwrap_or(name), value_type, frame);
                    }
                }
            }
        }
    }

    fn check_import(&mut self, name: &'r Expr<'r>, frame: &Frame<'r>) -> Bindings<'r> {
        let span = name.span();
        let get_location = || (frame.origin).locate_span(span.start_offset as usize..span.end_offset as usize);
        let Some(name) = super::expression::get_string_literal(name) else {
            self.report_diagnostic(frame.create_diagnostic(span, "the template name must be a string literal"));
            return Bindings::new();
        };
        self.check_template_file(name, frame, get_location)
    }

    /// Whether this is the first call of `callee` with the argument types in `bindings`.
    fn is_new_call(&mut self, callee: String, bindings: &Bindings<'r>, entry_kind: Option<EntryKind>) -> bool {
        let types =
            bindings.iter().map(|(name, argument_type)| format!(" {name}={}", argument_type.compute_fingerprint()));
        (self.checked_calls).insert(format!("{callee} {entry_kind:?}{}", types.collect::<String>()))
    }

    pub(super) fn check_macro_call(
        &mut self,
        callee: &Macro<'r>,
        arguments: Arguments<'r>,
        span: Span,
        from: &Frame<'r>,
    ) {
        let ast::Macro { name, args, defaults, body } = callee.definition;
        let parameters = args.iter().filter_map(|parameter| match parameter {
            Expr::Var(variable) => Some(variable.id),
            _ => None,
        });
        let parameters: Vec<&str> = parameters.collect();
        for key in arguments.keyword.keys().filter(|key| !parameters.contains(key)) {
            let diagnostic = from.create_diagnostic(span, format!("`{name}` has no parameter `{key}`"));
            self.report_diagnostic(add_suggestion(diagnostic, key, &parameters));
        }
        if arguments.positional.len() > parameters.len() {
            self.report_diagnostic(
                from.create_diagnostic(span, format!("`{name}` has only {} parameters", args.len())),
            );
        }
        let mut bindings = arguments.keyword;
        bindings.extend(parameters.iter().copied().zip(arguments.positional));
        for (index, &parameter) in parameters.iter().enumerate() {
            if !bindings.contains_key(parameter) && index + defaults.len() < args.len() {
                self.report_diagnostic(
                    from.create_diagnostic(span, format!("`{name}` needs the argument `{parameter}`")),
                );
            }
            bindings.entry(parameter).or_default();
        }
        if self.is_new_call(format!("{:p}", callee.definition), &bindings, from.entry_kind) {
            let mut frame = from.clone();
            (frame.origin, frame.locals) = (callee.origin, callee.closure.clone());
            frame.locals.extend([*name, "caller"].map(|name| (name, Type::Unknown)));
            frame.locals.extend(bindings);
            self.check_body(body, &mut frame);
        }
    }

    pub(super) fn check_snippet_call(&mut self, name: &'r str, entry_kind: Option<EntryKind>, arguments: Bindings<'r>) {
        self.snippet_arguments.entry(name).or_default().extend(arguments.keys());
        if self.is_new_call(name.into(), &arguments, entry_kind) {
            let snippet = &self.rules.snippets[name];
            let frame = Frame {
                origin: Origin::Key(&snippet.location, "", &snippet.source),
                entry_kind,
                locals: arguments,
                snippet: Some(name),
            };
            self.check_template(&snippet.source, frame);
        }
    }
}
