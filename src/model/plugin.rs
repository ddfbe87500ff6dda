//! Lowers specs for a plugin in an unpatched Clang, and rejects features that plugins lack.

use crate::diagnostic::{Error, Result};
use crate::model::attribute::Attribute;
use crate::model::attribute::argument::{Argument, Type};
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::reserved_words::is_built_in_pragma;
use crate::model::common::tree_facts::TreeFacts;
use crate::model::entries::{Model, Purpose};
use crate::model::entry::Entry;
use crate::model::ir::IrKind;
use crate::model::subject::IrPosition;
use crate::spec::{Inlining, On, Specs, Stage};

/// The first Clang major versions whose plugin API supports each feature.
pub const MIN_CLANG_FOR_PLUGINS: u32 = 18;
const MIN_CLANG_FOR_STATEMENTS: u32 = 20;
const MIN_CLANG_FOR_MACHINE_PASSES: u32 = 21;

const USE_APPLY_HELP: &str = "remove it from the spec, or use `llvm-attr apply`";

impl Model {
    /// The oldest Clang that can load the model's plugin.
    pub fn get_min_clang_version(&self) -> u32 {
        let get_min_version = |entry: &Entry| match entry {
            Entry::Attribute(attribute) if attribute.is_on_statements() => MIN_CLANG_FOR_STATEMENTS,
            Entry::Pass(pass) if pass.stage == Stage::Machine => MIN_CLANG_FOR_MACHINE_PASSES,
            _ => MIN_CLANG_FOR_PLUGINS,
        };
        self.entries.iter().map(get_min_version).fold(MIN_CLANG_FOR_PLUGINS, u32::max)
    }

    /// `clang_version` is the installed major version. IR keywords become string attributes.
    pub fn lower_for_plugin(specs: &Specs, clang_version: u32) -> Result<Self> {
        let (mut model, mut rejections) = Self::lower_specs(specs, TreeFacts::default(), Purpose::Apply);
        if rejections.is_empty() {
            rejections = model.find_conflicts(TreeFacts::default());
        }
        for entry in &mut model.entries {
            let origin = entry.get_origin().cloned();
            let sink = &mut DiagnosticSink::new(origin.as_ref(), &mut rejections);
            match entry {
                Entry::Attribute(attribute) => {
                    attribute.check_plugin_support(clang_version, sink);
                    attribute.replace_keyword();
                }
                Entry::Amendment(_) => {
                    let message = "`try` does not support [[amend]]: a plugin cannot change Clang's attributes";
                    sink.reject(PluginCanDoIt, "name", message, USE_APPLY_HELP);
                }
                Entry::Pass(pass) if pass.stage == Stage::Machine && clang_version < MIN_CLANG_FOR_MACHINE_PASSES => {
                    let message = format!(
                        "`try` cannot run the machine pass `{}` on Clang {clang_version}: that needs Clang {MIN_CLANG_FOR_MACHINE_PASSES}",
                        pass.title
                    );
                    sink.reject(
                        PluginCanDoIt,
                        "stage",
                        message,
                        "select a newer Clang with --clang, or use `llvm-attr apply`",
                    );
                }
                Entry::CallingConvention(convention) => {
                    let message = format!(
                        "`try` does not support the calling convention `{}`: a plugin cannot change function types or a back end",
                        convention.attribute.get_title()
                    );
                    sink.reject(PluginCanDoIt, "spelling", message, USE_APPLY_HELP);
                }
                Entry::AddressSpace(space) if space.converts_to_default => {
                    let message = format!(
                        "`try` does not support `converts_to_default` of `{}`: a plugin cannot add an implicit conversion",
                        space.attribute.get_title()
                    );
                    sink.reject(PluginCanDoIt, "converts_to_default", message, USE_APPLY_HELP);
                }
                Entry::Option(_) | Entry::AddressSpace(_) | Entry::Pass(_) => {}
            }
        }
        Error::fail_if_any(rejections.into_iter().map(|rejection| rejection.diagnostic).collect()).map(|()| model)
    }
}

impl Attribute {
    fn replace_keyword(&mut self) {
        // Without a tree, only a keyword defined by the specs has a record.
        let is_defined_by_specs = matches!(&self.ir.kind, IrKind::Existing(record) if !record.is_empty());
        if self.ir.on == On::Nowhere {
            self.ir.kind = IrKind::None;
        } else if self.ir.kind.get_bitcode_number().is_some() || is_defined_by_specs {
            self.ir.kind = IrKind::String;
        }
    }

    fn check_plugin_support(&self, clang_version: u32, sink: &mut DiagnosticSink) {
        let is_unparsable_identifier = |(index, argument): (usize, &Argument)| {
            argument.is_identifier_token() && (index > 0 || argument.is_variadic)
        };
        let statements_reason = format!(
            "plugin attributes on statements require Clang {MIN_CLANG_FOR_STATEMENTS}, but this is Clang {clang_version}"
        );
        let limitations = [
            (self.user_code.iter_blocks().next().is_some(), "code", "[attribute.code]", "it is compiled into Clang"),
            (!self.subsets.is_empty(), "subset", "[[attribute.subset]]", "it is compiled into Clang"),
            (self.flag.is_some(), "flag", "`flag`", "a plugin cannot mark the functions that have no declaration"),
            (
                self.pragma.as_ref().is_some_and(|pragma| is_built_in_pragma(&pragma.namespace)),
                "pragma",
                "the `pragma`",
                "Clang has a pragma with that first word",
            ),
            (
                self.is_on_statements() && clang_version < MIN_CLANG_FOR_STATEMENTS,
                "subjects",
                "the `subjects`",
                &statements_reason,
            ),
            (
                self.marks_position(IrPosition::Calls),
                "subjects",
                "the `subjects`",
                "a plugin cannot determine which calls are emitted for a statement",
            ),
            (
                self.has_argument_of_type(&Type::Type),
                "args",
                "the `type` argument",
                "Clang does not parse type arguments for plugin attributes",
            ),
            (
                self.args.iter().enumerate().any(is_unparsable_identifier),
                "args",
                "the `args`",
                "Clang parses an identifier only as the first argument of a plugin attribute",
            ),
            (
                matches!(self.ir.inlining, Inlining::Match | Inlining::Propagate),
                "ir.inlining",
                "`ir.inlining`",
                "`match` and `propagate` are rules of LLVM's inliner",
            ),
            (
                self.suppresses.iter().any(|suppressed_name| suppressed_name != "optnone"),
                "suppresses",
                "`suppresses`",
                "a plugin can suppress only `optnone`",
            ),
        ];
        for (_, key, feature, reason) in limitations.into_iter().filter(|limitation| limitation.0) {
            let message = format!("`try` does not support {feature} of `{}`: {reason}", self.get_title());
            sink.reject(PluginCanDoIt, key, message, USE_APPLY_HELP);
        }
    }
}
