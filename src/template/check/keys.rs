//! Checks that the keys of each rule are consistent, and type-checks each key in its scope.

use super::{Checker, Frame, Type, add_suggestion};
use crate::diagnostic::{Diagnostic, Location};
use crate::rules::{Check, EntryKind, Fact, NameRule, NewFile, RuleLocation, Site, TextSource};
use crate::text::{InsertPosition, Pattern};
use crate::tree;

impl<'r> Checker<'r> {
    pub(super) fn check_selected_rules(&mut self, is_selected: &dyn Fn(&RuleLocation) -> bool) {
        let rules = self.rules;
        for fact in rules.iter_lists().filter(|fact| is_selected(&fact.location)) {
            self.check_fact(fact);
        }
        for site in rules.sites.iter().filter(|site| is_selected(&site.list.location)) {
            self.check_site(site);
        }
        for file in rules.new_files.iter().filter(|file| is_selected(&file.location)) {
            self.check_new_file(file);
        }
        for check in rules.checks.iter().filter(|check| is_selected(&check.location)) {
            self.check_check_rule(check);
        }
        for name_rule in rules.name_rules.iter().filter(|name_rule| is_selected(&name_rule.location)) {
            self.check_name_rule(name_rule);
        }
        for verify_rule in rules.verify_rules.iter().filter(|verify_rule| is_selected(&verify_rule.location)) {
            let frame = Frame::new(&verify_rule.location, Some(verify_rule.entry_kind));
            self.check_key_expression(&frame, "when", &verify_rule.when);
            for path in &verify_rule.files {
                self.check_path(path, || verify_rule.location.locate_key("files"));
            }
        }
    }

    fn require_condition(&mut self, condition: bool, id: &str, rule_location: &RuleLocation, message: &str) {
        if !condition {
            self.report_diagnostic(
                Diagnostic::new(format!("the rule `{id}` {message}")).with_location(rule_location.locate_key("")),
            );
        }
    }

    fn check_path(&mut self, path: &str, get_location: impl Fn() -> Location) {
        if !tree::is_safe_relative_path(path) {
            let diagnostic = Diagnostic::new(format!("`{path}` is not inside the tree")).with_location(get_location());
            self.report_diagnostic(diagnostic.with_help("use a path relative to the tree's root, without `..`"));
        }
    }

    fn check_patterns<'p>(
        &mut self,
        rule_location: &RuleLocation,
        key: &str,
        patterns: impl IntoIterator<Item = &'p Pattern>,
    ) {
        for error in patterns.into_iter().filter_map(|pattern| pattern.compile().err()) {
            self.report_diagnostic(
                Diagnostic::new("invalid regex")
                    .with_location(rule_location.locate_key(key))
                    .with_note(error.to_string()),
            );
        }
    }

    fn check_fact(&mut self, fact: &'r Fact) {
        let Fact { id, location: rule_location, .. } = fact;
        let message = "is in a rule file with no `file = [\"...\"]` at its top";
        self.require_condition(!fact.target.paths.is_empty(), id, rule_location, message);
        let message = "needs `unless` and `because` together";
        self.require_condition(fact.unless.is_some() == fact.because.is_some(), id, rule_location, message);
        for path in &fact.target.paths {
            self.check_path(path, || rule_location.locate_top_level_key("file"));
        }
        for (key, directory) in [("includes", &fact.includes), ("directory", &fact.directory)] {
            directory.iter().for_each(|directory| self.check_path(directory, || rule_location.locate_key(key)));
        }
        for (index, step) in fact.scope.iter().enumerate() {
            self.check_patterns(rule_location, &format!("scope.{index}"), step.get_patterns());
        }
        self.check_patterns(rule_location, "entry", [&fact.entry]);
        self.check_patterns(rule_location, "holds", &fact.holds);
        for (name, pattern) in &fact.fields {
            self.check_patterns(rule_location, &format!("fields.{name}"), [pattern]);
        }
        if let Some(template) = &fact.target.create {
            self.check_key_text(&Frame::new(rule_location, Some(EntryKind::Run)), "create", TextSource::File(template));
        }
        if let Some(unless) = &fact.unless {
            self.check_key_expression(&Frame::new(rule_location, None), "unless", unless);
        }
    }

    /// Returns `frame` with `item` bound to the element type of `list_expression`, if there is one.
    fn bind_each_item(&mut self, frame: &Frame<'r>, list_expression: &'r Option<String>) -> Frame<'r> {
        match list_expression {
            Some(list_expression) => {
                frame.with_local("item", self.check_key_expression(frame, "each", list_expression).get_item_type())
            }
            None => frame.clone(),
        }
    }

    fn check_text_or_template(&mut self, id: &str, rule_location: &RuleLocation, texts: [&Option<String>; 2]) {
        let text_count = texts.into_iter().flatten().count();
        self.require_condition(text_count == 1, id, rule_location, "needs either `text` or `template`");
    }

    fn check_site(&mut self, site: &'r Site) {
        let Fact { id, location: rule_location, .. } = &site.list;
        if !site.is_retired() {
            self.check_text_or_template(id, rule_location, [&site.text, &site.template]);
        }
        (site.used_by.iter()).for_each(|site_id| self.check_list_id(site_id, rule_location, "used_by"));
        let message = "has no group `(?<key>...)` in its `entry`";
        self.require_condition(site.list.entry.as_str().contains("<key>"), id, rule_location, message);
        let message = "has no `when` and no `suppresses`";
        self.require_condition(
            site.when.is_some() || site.suppresses.is_some() || site.is_retired(),
            id,
            rule_location,
            message,
        );
        let message = "is a site, so it cannot have `for = \"audit\"`";
        self.require_condition(site.entry_kind != EntryKind::Audit, id, rule_location, message);
        self.check_patterns(rule_location, "count", &site.count);
        self.check_patterns(rule_location, "section", site.section.iter().map(|section| &section.above));
        if let InsertPosition::Before(pattern) | InsertPosition::After(pattern) = &site.place {
            self.check_patterns(rule_location, "place", [pattern]);
        }
        let frame = Frame::new(rule_location, Some(site.entry_kind));
        if let Some(condition) = &site.when {
            self.check_key_expression(&frame, "when", condition);
        }
        if site.mode == crate::rules::Mode::Own {
            self.check_key_expression(&frame, "owns", &site.owns);
        }
        let frame = self.bind_each_item(&frame, &site.each);
        self.check_key_expression(&frame, "key", &site.key);
        let languages = ["cpp", "tablegen", "markdown", "rst", "text"].map(String::from);
        let frame = (frame.with_local("found", Type::Scalar)).with_local("markup", Type::Enum(languages.into()));
        self.check_key_text(&frame, "text", site.get_text_source());
    }

    fn check_new_file(&mut self, file: &'r NewFile) {
        self.check_text_or_template(&file.id, &file.location, [&file.text, &file.template]);
        self.check_path(&file.folder, || file.location.locate_key("folder"));
        let frame = Frame::new(&file.location, Some(file.entry_kind));
        (file.used_by.iter()).for_each(|site_id| self.check_list_id(site_id, &file.location, "used_by"));
        for (key, text) in [("when", &file.when), ("owns", &file.owns)] {
            self.check_key_expression(&frame, key, text);
        }
        let frame = self.bind_each_item(&frame, &file.each);
        self.check_key_expression(&frame, "path", &file.path);
        self.check_key_text(&frame, "text", file.get_text_source());
    }

    fn check_check_rule(&mut self, check: &'r Check) {
        let Check { id, location: rule_location, .. } = check;
        let frame = self.bind_each_item(&Frame::new(rule_location, Some(check.entry_kind)), &check.each);
        self.check_key_expression(&frame, "when", &check.when);
        if let Some(key) = &check.key {
            self.check_key_expression(&frame, "key", key);
        }
        for (key, text) in [("message", &check.message), ("help", &check.help), ("at", &check.at)] {
            self.check_key_text(&frame, key, TextSource::Inline(text));
        }
        let message = "has `for = \"audit\"`, so it needs a `site`";
        self.require_condition(
            check.entry_kind != EntryKind::Audit || check.site.is_some(),
            id,
            rule_location,
            message,
        );
        (check.site.iter()).for_each(|site_id| self.check_list_id(site_id, rule_location, "site"));
    }

    fn check_name_rule(&mut self, name_rule: &'r NameRule) {
        let frame = Frame::new(&name_rule.location, Some(EntryKind::Attribute)).with_local("item", Type::Scalar);
        self.check_key_text(&frame, "used", TextSource::Inline(&name_rule.used));
        self.check_key_text(&frame, "help", TextSource::Inline(&name_rule.help));
        self.check_patterns(&name_rule.location, "defined", [&name_rule.defined]);
        (name_rule.sites.iter()).for_each(|site_id| self.check_list_id(site_id, &name_rule.location, "sites"));
    }

    fn check_list_id(&mut self, id: &str, rule_location: &RuleLocation, key: &str) {
        if self.rules.find_list(id).is_none() {
            let diagnostic = Diagnostic::new(format!("no fact or site has the id `{id}`"));
            let ids = self.rules.iter_lists().map(|list| &list.id);
            self.report_diagnostic(add_suggestion(diagnostic.with_location(rule_location.locate_key(key)), id, ids));
        }
    }
}
