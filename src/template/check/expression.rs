//! Infers the type of an expression, and reports unknown names and invalid enum literals.

use super::statement::Arguments;
use super::{Checker, Frame, Type, add_suggestion};
use crate::diagnostic::Diagnostic;
use crate::rules::EntryKind;
use crate::template::{JINJA, tree::LIST_METHODS};
use minijinja::ErrorKind;
use minijinja::machinery::Span;
use minijinja::machinery::ast::{self, BinOpKind, CallArg, CompareOpKind, Expr, UnaryOpKind};

const COMPARISON_TESTS: [&str; 6] = ["eq", "equalto", "==", "ne", "!=", "in"];

pub fn get_string_literal<'r>(expression: &'r Expr) -> Option<&'r str> {
    match expression {
        Expr::Const(constant) => constant.value.as_str(),
        _ => None,
    }
}

fn list_positional_arguments<'r>(arguments: &'r [CallArg<'r>]) -> Vec<&'r Expr<'r>> {
    let as_positional = |argument: &'r CallArg<'r>| match argument {
        CallArg::Pos(expression) => Some(expression),
        _ => None,
    };
    arguments.iter().filter_map(as_positional).collect()
}

impl<'r> Checker<'r> {
    pub(super) fn check_expression(&mut self, expression: &'r Expr<'r>, frame: &Frame<'r>) -> Type<'r> {
        let span = expression.span();
        match expression {
            Expr::Const(_) => Type::Unknown,
            Expr::Var(variable) => self.resolve_variable(variable.id, span, frame),
            Expr::GetAttr(access) => {
                let receiver_type = self.check_expression(&access.expr, frame);
                self.resolve_field(receiver_type, access.name, span, frame)
            }
            Expr::GetItem(access) => {
                let [receiver_type, key_type] = self.check_expressions([&access.expr, &access.subscript_expr], frame);
                if let Expr::Map(map) = &access.expr {
                    (map.keys.iter()).for_each(|map_key| self.check_enum_literals(&key_type, map_key, frame));
                }
                match get_string_literal(&access.subscript_expr) {
                    Some(name) => self.resolve_field(receiver_type, name, span, frame),
                    None => receiver_type.get_item_type(),
                }
            }
            Expr::Slice(slice) => {
                self.infer_common_type([&slice.start, &slice.stop, &slice.step].into_iter().flatten(), frame);
                self.check_expression(&slice.expr, frame)
            }
            Expr::UnaryOp(operation) => {
                self.check_negation(matches!(operation.op, UnaryOpKind::Not), span, frame);
                self.check_expression(&operation.expr, frame);
                Type::Scalar
            }
            Expr::BinOp(operation) => {
                let operands = [&operation.left, &operation.right];
                let [left_type, right_type] = self.check_expressions(operands, frame);
                match operation.op {
                    BinOpKind::ScAnd => Type::Unknown,
                    BinOpKind::ScOr | BinOpKind::Add => left_type.unify_with(right_type),
                    BinOpKind::Mul => Type::Unknown,
                    BinOpKind::Eq | BinOpKind::Ne | BinOpKind::In => {
                        self.check_negation(matches!(operation.op, BinOpKind::Ne), span, frame);
                        self.check_comparison([left_type, right_type], operands, frame)
                    }
                    _ => Type::Scalar,
                }
            }
            Expr::Compare(chain) => {
                let mut left = &chain.expr;
                for comparison in &chain.ops {
                    let is_negated = matches!(comparison.op, CompareOpKind::Ne | CompareOpKind::NotIn);
                    self.check_negation(is_negated, span, frame);
                    let types = self.check_expressions([left, &comparison.expr], frame);
                    self.check_comparison(types, [left, &comparison.expr], frame);
                    left = &comparison.expr;
                }
                Type::Scalar
            }
            Expr::IfExpr(conditional) => {
                let [_, true_type] = self.check_expressions([&conditional.test_expr, &conditional.true_expr], frame);
                match &conditional.false_expr {
                    Some(false_expression) => true_type.unify_with(self.check_expression(false_expression, frame)),
                    None => true_type,
                }
            }
            Expr::List(list) => Type::from_item_type(self.infer_common_type(&list.items, frame)),
            Expr::Tuple(tuple) => Type::from_item_type(self.infer_common_type(&tuple.items, frame)),
            Expr::Map(map) => {
                self.infer_common_type(map.keys.iter().chain(&map.values), frame);
                Type::Unknown
            }
            Expr::Test(test) => {
                let operand_type = self.check_expression(&test.expr, frame);
                self.check_arguments(&test.args, frame);
                self.check_test(&operand_type, test.name, &list_positional_arguments(&test.args), span, frame);
                Type::Scalar
            }
            Expr::Filter(filter) => self.check_filter(filter, span, frame),
            Expr::Call(call) => self.check_call(call, frame),
        }
    }

    fn check_expressions<const N: usize>(
        &mut self,
        expressions: [&'r Expr<'r>; N],
        frame: &Frame<'r>,
    ) -> [Type<'r>; N] {
        expressions.map(|expression| self.check_expression(expression, frame))
    }

    /// Checks `expressions` and returns their common type.
    fn infer_common_type(
        &mut self,
        expressions: impl IntoIterator<Item = &'r Expr<'r>>,
        frame: &Frame<'r>,
    ) -> Type<'r> {
        let types = expressions.into_iter().map(|expression| self.check_expression(expression, frame));
        types.reduce(Type::unify_with).unwrap_or_default()
    }

    /// Rejects negation in `unless`: a renamed symbol is also absent, so absence does not prove
    /// that a site is unnecessary.
    fn check_negation(&mut self, is_negated: bool, span: Span, frame: &Frame) {
        if is_negated && frame.entry_kind.is_none() {
            let diagnostic = frame.create_diagnostic(span, "`unless` cannot use a negated condition");
            self.report_diagnostic(diagnostic.with_help(
                "renamed code is also absent; add a [[fact]] for the code that such a tree has instead, and test that",
            ));
        }
    }

    fn resolve_variable(&mut self, name: &'r str, span: Span, frame: &Frame<'r>) -> Type<'r> {
        let find_global = || JINJA.globals().any(|(global_name, _)| global_name == name).then_some(Type::Unknown);
        let variable_type = (frame.locals.get(name).cloned())
            .or_else(|| self.resolve_context_name(frame.entry_kind, name, span, frame))
            .or_else(find_global);
        variable_type.unwrap_or_else(|| {
            let diagnostic = frame.create_diagnostic(span, format!("unknown variable `{name}`"));
            let candidates = self.iter_context_names(frame.entry_kind).chain(frame.locals.keys().copied());
            let diagnostic = add_suggestion(diagnostic, name, candidates);
            match frame.snippet {
                Some(snippet) => self.unbound_variables.push((snippet, name, diagnostic)),
                None => self.report_diagnostic(diagnostic),
            }
            Type::Unknown
        })
    }

    fn iter_context_names(&self, entry_kind: Option<EntryKind>) -> impl Iterator<Item = &str> {
        let view_names = entry_kind.into_iter().flat_map(|entry_kind| self.views[&entry_kind].keys());
        let definition_names = self.rules.values.keys().chain(self.rules.snippets.keys());
        view_names.chain(definition_names).map(String::as_str).chain(["tree", "run"])
    }

    fn resolve_context_name(
        &mut self,
        entry_kind: Option<EntryKind>,
        name: &'r str,
        span: Span,
        frame: &Frame,
    ) -> Option<Type<'r>> {
        match name {
            "tree" => return Some(Type::Tree),
            "run" => return entry_kind.map(|_| Type::Context(EntryKind::Run)),
            _ if self.rules.snippets.contains_key(name) => {
                return Some(Type::Snippet(name, entry_kind));
            }
            _ => {}
        }
        if let Some(field_type) = entry_kind.and_then(|entry_kind| self.views[&entry_kind].get(name)) {
            return Some(field_type.clone());
        }
        let definition = self.rules.values.get(name)?;
        match self.values.get(&(name, entry_kind)).cloned() {
            Some(Some(cached_type)) => return Some(cached_type),
            Some(None) => {
                let diagnostic = frame.create_diagnostic(span, "`[let]` values form a dependency cycle");
                self.report_diagnostic(diagnostic.with_help(format!("define `{name}` without referring to itself")));
                return Some(Type::Unknown);
            }
            None => self.values.insert((name, entry_kind), None),
        };
        let value_type =
            self.check_key_expression(&Frame::new(&definition.location, entry_kind), "", &definition.source);
        self.values.insert((name, entry_kind), Some(value_type.clone()));
        Some(value_type)
    }

    pub(super) fn resolve_field(
        &mut self,
        receiver_type: Type<'r>,
        name: &'r str,
        span: Span,
        frame: &Frame<'r>,
    ) -> Type<'r> {
        let diagnose_missing_field = || frame.create_diagnostic(span, format!("there is no field `{name}`"));
        let result =
            match receiver_type {
                Type::Unknown | Type::Snippet(..) | Type::Macro(_) => Ok(Type::Unknown),
                // The keys depend on the tree, so any name is accepted.
                Type::Listing(_) => Ok(Type::Scalar),
                Type::Scalar | Type::Enum(_) | Type::List(_) => Err(diagnose_missing_field()),
                Type::Record(fields) => (fields.get(name).cloned())
                    .ok_or_else(|| add_suggestion(diagnose_missing_field(), name, fields.keys())),
                Type::Context(entry_kind) => (self.resolve_context_name(Some(entry_kind), name, span, frame))
                    .ok_or_else(|| {
                        add_suggestion(diagnose_missing_field(), name, self.iter_context_names(Some(entry_kind)))
                    }),
                Type::Tree => self.rules.find_list(name).map(Type::Listing).ok_or_else(|| {
                    let diagnostic = frame.create_diagnostic(span, format!("no fact or site has the id `{name}`"));
                    add_suggestion(diagnostic, name, self.rules.iter_lists().map(|list| &list.id))
                }),
            };
        self.unwrap_or_report(result)
    }

    fn unwrap_or_report(&mut self, result: Result<Type<'r>, Diagnostic>) -> Type<'r> {
        result.map_err(|diagnostic| self.report_diagnostic(diagnostic)).unwrap_or_default()
    }

    fn check_comparison(
        &mut self,
        [left_type, right_type]: [Type<'r>; 2],
        operands: [&'r Expr<'r>; 2],
        frame: &Frame,
    ) -> Type<'r> {
        self.check_enum_literals(&left_type, operands[1], frame);
        self.check_enum_literals(&right_type, operands[0], frame);
        Type::Scalar
    }

    /// Checks that each string literal in `expression` is a variant of `expected_type`, or of its
    /// element type.
    fn check_enum_literals(&mut self, expected_type: &Type, expression: &'r Expr<'r>, frame: &Frame) {
        match (expected_type, expression, get_string_literal(expression)) {
            (Type::List(item_type), ..) => self.check_enum_literals(item_type, expression, frame),
            (_, Expr::List(list), _) => {
                (list.items.iter()).for_each(|element| self.check_enum_literals(expected_type, element, frame))
            }
            (_, Expr::Tuple(tuple), _) => {
                (tuple.items.iter()).for_each(|element| self.check_enum_literals(expected_type, element, frame))
            }
            (Type::Enum(variants), _, Some(literal)) if !variants.iter().any(|variant| variant == literal) => {
                let title = format!("`{literal}` is not one of {}", variants.join(", "));
                self.report_diagnostic(add_suggestion(
                    frame.create_diagnostic(expression.span(), title),
                    literal,
                    variants.iter(),
                ));
            }
            _ => {}
        }
    }

    fn check_arguments(&mut self, arguments: &'r [CallArg<'r>], frame: &Frame<'r>) -> Arguments<'r> {
        let mut argument_types = Arguments::default();
        for argument in arguments {
            match argument {
                CallArg::Pos(value) => argument_types.positional.push(self.check_expression(value, frame)),
                CallArg::Kwarg(name, value) => {
                    drop(argument_types.keyword.insert(name, self.check_expression(value, frame)))
                }
                CallArg::PosSplat(value) | CallArg::KwargSplat(value) => drop(self.check_expression(value, frame)),
            }
        }
        argument_types
    }

    pub(super) fn check_call(&mut self, call: &'r ast::Call<'r>, frame: &Frame<'r>) -> Type<'r> {
        let (argument_types, span) = (self.check_arguments(&call.args, frame), call.expr.span());
        if let Expr::GetAttr(method) = &call.expr
            && let Type::Listing(fact) = self.check_expression(&method.expr, frame)
        {
            let field = list_positional_arguments(&call.args).first().and_then(|argument| get_string_literal(argument));
            let result = match field.filter(|field| !fact.fields.contains_key(*field)) {
                _ if !LIST_METHODS.contains(&method.name) => {
                    let title = format!("a list has no method `{}`", method.name);
                    Err(add_suggestion(frame.create_diagnostic(span, title), method.name, LIST_METHODS))
                }
                _ if method.name == "path" => Ok(Type::Scalar),
                Some(field) => {
                    let title = format!("`{}` has no field `{field}`", fact.id);
                    Err(add_suggestion(frame.create_diagnostic(span, title), field, fact.fields.keys()))
                }
                None => Ok(Type::from_item_type(Type::Scalar)),
            };
            return self.unwrap_or_report(result);
        }
        match self.check_expression(&call.expr, frame) {
            Type::Macro(callee) => self.check_macro_call(&callee, argument_types, span, frame),
            Type::Snippet(name, entry_kind) => self.check_snippet_call(name, entry_kind, argument_types.keyword),
            _ => return Type::Unknown,
        }
        Type::Scalar
    }

    fn check_test(&mut self, operand_type: &Type, name: &str, arguments: &[&'r Expr<'r>], span: Span, frame: &Frame) {
        // Jinja resolves tests and filters only at evaluation, so probe with an empty call.
        let result = JINJA.empty_state().perform_test(name, &[]);
        if result.is_err_and(|error| error.kind() == ErrorKind::UnknownTest) {
            self.report_diagnostic(frame.create_diagnostic(span, format!("unknown test `{name}`")));
        } else if let (true, [argument]) = (COMPARISON_TESTS.contains(&name), arguments) {
            self.check_enum_literals(operand_type, argument, frame);
        }
    }

    fn check_filter_exists(&mut self, name: &str, span: Span, frame: &Frame) {
        let result = JINJA.empty_state().apply_filter(name, &[]);
        if result.is_err_and(|error| error.kind() == ErrorKind::UnknownFilter) {
            self.report_diagnostic(frame.create_diagnostic(span, format!("unknown filter `{name}`")));
        }
    }

    fn check_filter(&mut self, filter: &'r ast::Filter<'r>, span: Span, frame: &Frame<'r>) -> Type<'r> {
        self.check_filter_exists(filter.name, span, frame);
        self.check_arguments(&filter.args, frame);
        let (input_type, mut arguments) =
            (self.infer_common_type(&filter.expr, frame), list_positional_arguments(&filter.args));
        let attribute_argument = filter.args.iter().find_map(|argument| match argument {
            CallArg::Kwarg("attribute", path) => Some(path),
            _ => None,
        });
        let takes_path = filter.name.ends_with("attr") && filter.name != "attr" && !arguments.is_empty();
        let path = attribute_argument.or_else(|| takes_path.then(|| arguments.remove(0)));
        let mut selected_type = input_type.get_item_type();
        if let Some(path) = path {
            let field_names = get_string_literal(path).map(|dotted_path| dotted_path.split('.'));
            let resolve_segment = |receiver_type, name| self.resolve_field(receiver_type, name, path.span(), frame);
            selected_type =
                field_names.map(|field_names| field_names.fold(selected_type, resolve_segment)).unwrap_or_default();
        }
        let first_literal = arguments.first().and_then(|argument| get_string_literal(argument));
        match (filter.name, first_literal) {
            ("select" | "reject" | "selectattr" | "rejectattr", test_name) => {
                (test_name.iter())
                    .for_each(|test_name| self.check_test(&selected_type, test_name, &arguments[1..], span, frame));
                Type::from_item_type(input_type.get_item_type())
            }
            ("map", Some(filter_name)) => {
                self.check_filter_exists(filter_name, span, frame);
                Type::from_item_type(Type::Unknown)
            }
            ("map", None) => Type::from_item_type(selected_type),
            ("list" | "unique" | "sort", _) => Type::from_item_type(input_type.get_item_type()),
            ("reverse", _) => input_type,
            ("first" | "last" | "min" | "max", _) => input_type.get_item_type(),
            _ => Type::Unknown,
        }
    }
}
