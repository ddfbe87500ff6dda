//! Checks an attribute against reserved words and the limits of Clang.

use crate::model::attribute::Attribute;
use crate::model::attribute::lower::get_spelling_key;
use crate::model::attribute::spelling::Spelling;
use crate::model::common::rejection::{DiagnosticSink, RejectionReason::*};
use crate::model::common::reserved_words::{LIBC_MACROS, MAX_SPELLING_COUNT, PREDEFINED_MACROS, contains_name};

/// Clang stores each argument count in four bits, and an optional count of 15 means variadic.
const MAX_REQUIRED_ARGUMENTS: usize = 15;

const MAX_OPTIONAL_ARGUMENTS: usize = 14;

impl Attribute {
    pub(super) fn check_reserved_names(&self, sink: &mut DiagnosticSink) {
        let keyword = self.ir.kind.get_bitcode_number().map(|_| ("ir.name", &self.ir.name));
        for (key, name) in [("name", &self.name)].into_iter().chain(keyword) {
            let is_macro_case = name.contains('_') && !name.contains(char::is_lowercase);
            if contains_name(LIBC_MACROS, name) || is_macro_case {
                let message = format!("`{name}` may collide with a macro of LLVM or the C library");
                sink.reject(NameIsNoMacro, key, message, &format!("choose another `{key}`"));
            }
        }
        let spellings = self.spellings.iter().filter(|_| self.clang).enumerate();
        let keyed_spellings = spellings.map(|(index, spelling)| (get_spelling_key(index), spelling));
        for (key, identifier) in
            keyed_spellings.chain(self.namespace.iter().map(|namespace| ("namespace".into(), namespace)))
        {
            if contains_name(PREDEFINED_MACROS, identifier) {
                let message = format!("`{identifier}` is a predefined macro, so the preprocessor would replace it");
                sink.reject(SpellingCanBeWritten, &key, message, "choose another identifier");
            }
        }
        let spelling_count = Spelling::count_variants(&self.list_spellings())
            - (self.forms.iter().filter(|form| form.only_in.is_some())).count();
        if self.clang && spelling_count > MAX_SPELLING_COUNT {
            let message = format!(
                "this attribute has {spelling_count} spellings, but Clang supports at most {MAX_SPELLING_COUNT}"
            );
            let help = "use fewer `aliases` or a shorter `syntax`: each `[[ ]]` form counts for C and for C++";
            sink.reject(SpellingsFit, "aliases", message, help);
        }
        let optional_count =
            self.args.iter().filter(|argument| argument.is_optional() && !argument.is_variadic).count();
        let required_count = self.args.iter().filter(|argument| !argument.is_variadic).count() - optional_count;
        if optional_count > MAX_OPTIONAL_ARGUMENTS || required_count > MAX_REQUIRED_ARGUMENTS {
            let message = format!(
                "Clang supports at most {MAX_REQUIRED_ARGUMENTS} required arguments and {MAX_OPTIONAL_ARGUMENTS} optional arguments"
            );
            sink.reject(ArgumentsFit, "args", message, "split it into two attributes");
        }
        // These names are in scope in `code.check`, in addition to the arguments.
        let is_shadowed = |name: &str| {
            self.user_code.check.is_some() && contains_name("ArrayRef D Expr FunctionDecl Loc St StringRef", name)
        };
        for (index, argument) in self.args.iter().enumerate().filter(|(_, argument)| is_shadowed(&argument.name)) {
            let message =
                format!("the argument `{}` collides with a name that is in scope in `code.check`", argument.name);
            sink.reject(ArgumentName, &format!("args.{index}.name"), message, "choose another name");
        }
    }
}
