//! Specs that must be rejected, and their expected error messages.

use crate::support::*;
use llvm_attr::model::{Model, Purpose, RejectionReason, TreeFacts};
use llvm_attr::{diagnostic::Error, document::Document, plan::Operation, rules::EntryKind, spec::Specs};
use std::collections::BTreeSet;
use strum::VariantArray;

#[test]
fn each_rejected_fixture_reports_its_expected_text() {
    let directory = get_project_path("fixtures/specs/refused");
    for fixture in ["classic", "modern"] {
        let tree = Tree::new(fixture);
        for path in list_relative_paths(&directory) {
            let text = std::fs::read_to_string(directory.join(path)).unwrap();
            let expected_error = text.lines().find_map(|line| line.strip_prefix("# The message names: ")).unwrap();
            tree.assert_spec_rejected(&text).assert_stderr_contains(expected_error);
        }
    }
}

#[test]
fn error_reports_its_location_and_a_suggestion() {
    let tree = Tree::new_modern();
    tree.assert_spec_rejected(&build_mark_spec("subjects = ['Function', 'ParamVar']"))
        .assert_stderr_contains("spec.toml:4:25")
        .assert_stderr_contains("did you mean `ParmVar`?");
    tree.assert_spec_rejected(&build_mark_spec("ir.knd = 'enum'"))
        .assert_stderr_contains("spec.toml:4:4")
        .assert_stderr_contains("did you mean `kind`?");
    tree.assert_spec_rejected(&build_mark_spec("handler = 'explict'"))
        .assert_stderr_contains("did you mean `explicit`?");
}

/// Cases for the `modern` fixture: (check id, keys for `build_mark_spec`, expected error).
#[rustfmt::skip]
const KEY_CASES: &[(&str, &str, &str)] = &[
    ("spelling_is_free", "aliases = ['__cold__']", "belongs to Clang's attribute Cold"),
    ("given_twice", "aliases = ['mark']", "more than once"),
    ("spelling_is_a_word", "aliases = ['a b']", "not a valid attribute spelling"),
    ("list_file_fits", "list_file = true\nsubjects = ['ParmVar']", "names only functions and globals"),
    ("list_file_fits", "list_file = true\nargs = [{ name = 'As', type = 'type' }]", "cannot give a `type`"),
    ("list_file_fits", "list_file = true\nsyntax = ['declspec']", "needs a GNU spelling"),
    ("table_fits", "table = '.marks'", "named like a C identifier"),
    ("table_fits", "table = 'marks'\nsubjects = ['Field']", "lists only functions and globals"),
    ("table_fits", "table = 'marks'\nargs = [{ name = 'Address', type = 'int' }]", "already a member"),
    ("table_fits", "table = 'marks'\nargs = [{ name = 'Restrict', type = 'int' }]", "reserved in C"),
    ("table_fits", "table = 'marks'\nargs = [{ name = 'Size', type = 'expr' }]", "only in the AST"),
    ("given_twice", "table = 'marks'\n[[attribute]]\nspelling = 'other'\ndoc = 'x'\ntable = 'marks'", "table `marks` more than once"),
    ("debug_info_fits", "debug_info = true\nsubjects = ['Loop']", "has annotations only for"),
    ("preserve_agrees", "ir = { preserve = false, inlining = 'keep' }", "implies `inlining"),
    ("name_is_a_word", "name = 'A-b'", "not a valid TableGen record name"),
    ("namespace_is_a_word", "namespace = 'a::b'", "cannot be a namespace"),
    ("syntax_is_given", "syntax = []", "neither `namespace` nor `forms`"),
    ("syntax_is_given", "syntax = []\nforms = ['[[other]]']", "covers every spelling"),
    ("form_is_written_out", "forms = ['[[a b]]']", "not valid attribute syntax"),
    ("given_twice", "forms = ['[[ clang::mark ]] in c++']", "a form more than once"),
    ("spelling_is_free", "forms = ['[[msvc::noinline]]']", "`noinline` belongs to Clang's attribute NoInline"),
    ("optional_can_be_null", "args = [{ name = 'N', type = 'int', optional = true }]", "without `default` or `many`"),
    ("dependent_is_for_integers", "args = [{ name = 'N', type = 'string', dependent = false }]", "requires an `int`"),
    ("nothing_to_add", "ir = { kind = 'string', on = 'nowhere' }", "adds nothing"),
    ("existing_is_sound", "ir = { kind = 'existing', name = 'low' }\n[[attribute]]\nname = 'Low'\nclang = false\nsubjects = ['ParmVar']\ndoc = 'x'", "lacks the property FnAttr"),
    ("subset_is_sound", "subset = [{ name = 'Odd', base = 'Var', condition = 'S', label = 'odd' }]", "not listed in `subjects`"),
    ("subset_is_sound", "subjects = ['Odd']\nsubset = [{ name = 'Odd', base = 'GlobalVar', condition = 'S', label = 'odd' }]", "must be a declaration class"),
    ("subset_is_sound", "subjects = ['Odd']\nsubset = [{ name = 'Odd', base = 'Var', condition = 'f(S', label = 'odd' }]", "one C++ expression"),
    ("record_is_free", "name = 'Function'", "already has the record"),
    ("docs_record_is_free", "name = 'Inlining'", "uses the record InliningDocs"),
    ("class_name_is_free", "name = 'Inheritable'", "already uses the name"),
    ("ir_name_is_free", "name = 'NoJumpTables'", "already uses the name"),
    ("given_twice", "name = 'GPUOnly'\n[[attribute]]\nspelling = 'gpu_only'\ndoc = 'x'", "tests named `attr-gpu-only`"),
    ("enumerator_is_free", "name = 'No_Recurse'", "ATTR_KIND_NO_RECURSE belongs to"),
    ("keyword_has_no_other_record", "ir.name = 'cold'", "kind = \"existing\""),
    ("keyword_is_free", "ir.name = 'hidden'", "`hidden` is already a keyword"),
    ("keyword_prefix_is_free", "ir.name = 'DW_mark'", "debug information"),
    ("keyword_is_no_type", "ir.name = 'i2c'", "as the type i2"),
    ("ir_name_is_a_word", "ir.name = 'a-b'", "not a valid IR name"),
    ("string_key_is_free", "ir = { kind = 'string', name = 'no-jump-tables' }", "as a boolean"),
    ("metadata_name_is_free", "ir = { kind = 'metadata', name = 'dbg' }", "fixed metadata kinds"),
    ("existing_exists", "ir = { kind = 'existing', name = 'colld' }", "did you mean `cold`?"),
    ("existing_takes_no_value", "ir = { kind = 'existing', name = 'align' }", "not a plain enum attribute"),
    ("existing_fits_its_place", "ir = { kind = 'existing', name = 'cold', on = 'return' }", "does not allow `cold`"),
    ("outlining_is_a_choice", "ir = { kind = 'existing', name = 'cold', outlining = 'drop' }", "is always inherit"),
    ("code_without_keyword", "ir = { kind = 'string', code = 5 }", "only the kinds"),
    ("code_is_free", "ir.code = 7", "assigned to ATTR_KIND_NAKED"),
    ("code_fits", "ir.code = 2147483648", "does not fit the enum"),
    ("code_is_not_shared", "ir.code = 99\n[[attribute]]\nspelling = 'b'\ndoc = 'x'\nir.code = 99", "would share"),
    ("ir_key_without_ir", "ir = { kind = 'none', on = 'call' }", "has no IR representation"),
    ("int_takes_one_argument", "ir = { kind = 'int' }", "exactly one `unsigned`"),
    ("kind_takes_no_arguments", "ir.kind = 'enum'\nargs = [{ name = 'Size', type = 'int' }]", "cannot carry a value"),
    ("metadata_on_value", "ir = { kind = 'metadata', on = 'return' }", "not for parameters"),
    ("rule_needs_a_definition", "ir = { on = 'call', inlining = 'match' }", "is not set there"),
    ("keyword_on_global", "subjects = ['GlobalVar']\nir.kind = 'enum'", "cannot be applied to a global"),
    ("kind_needs_a_place", "subjects = ['Field']\nir.kind = 'string'", "cannot carry"),
    ("function_key", "subjects = ['ParmVar']\nir.inlining = 'never'", "applies only to functions"),
    ("subject_is_known", "subjects = ['Loops']", "did you mean `Loop`?"),
    ("subject_can_be_named", "subjects = ['TranslationUnit']", "cannot generate the wrong-subject diagnostic"),
    ("form_is_supported", "syntax = ['keyword']", "use the key `keyword` or `pragma`"),
    ("form_is_supported", "syntax = ['pragma']", "use the key `keyword` or `pragma`"),
    ("pragma_is_valid", "pragma = 'one two three'", "cannot be a pragma"),
    ("pragma_is_free", "pragma = 'pack mark'", "ParsePragma.cpp"),
    ("gnu_spelling_exists", "pragma = 'acme mark'\nsyntax = ['declspec']", "which `syntax` omits"),
    ("macro_is_an_identifier", "keyword = 'two words'", "two words"),
    ("keyword_macro_is_free", "keyword = '_Noreturn'", "TokenKinds.def"),
    ("keyword_macro_is_free", "keyword = '__STDC__'", "InitPreprocessor.cpp"),
    ("form_is_supported", "subjects = ['Type']", "write `TypeDecl`"),
    ("form_is_supported", "subjects = ['PointerType']", "only attributes of types"),
    ("form_is_supported", "ir = { kind = 'existing', name = 'fastcc' }", "is a calling convention"),
    ("subject_is_complete", "subjects = ['LabelStmt']", "cannot have attributes"),
    ("kind_needs_a_place", "subjects = ['Loop']\nir.kind = 'string'", "use kind = \"metadata\""),
    ("kind_needs_a_place", "subjects = ['LocalVar']\nir.kind = 'enum'", "use kind = \"metadata\""),
    ("metadata_on_value", "subjects = ['Stmt']\nir.kind = 'metadata'", "or calls"),
    ("metadata_on_value", "ir = { kind = 'annotation', on = 'call' }", "`annotation` cannot be applied"),
    ("rule_needs_a_definition", "ir = { kind = 'annotation', inlining = 'match' }", "cannot read an `annotation`"),
    ("function_key", "subjects = ['Stmt']\nir.inlining = 'never'", "applies only to functions"),
    ("existing_is_sound", "subjects = ['Stmt']\nir = { kind = 'existing', name = 'noinline' }", "only on a definition"),
    ("key_fits_statements", "subjects = ['Loop']\nimplies = ['Cold']", "applies only to declarations"),
    ("key_fits_statements", "subjects = ['Stmt']\nsyntax = ['declspec']", "`__declspec` cannot"),
    ("key_fits_statements", "subjects = ['Loop']\nargs = [{ name = 'Hook', type = 'function' }]", "cannot hold a `function`"),
    ("covers_a_class", "covers_members = true", "applies only to classes"),
    ("repeatable_has_arguments", "repeatable = true", "without arguments"),
    ("flag_is_a_word", "flag = 'no-mark'", "cannot be a flag"),
    ("flag_is_free", "flag = 'rtti'", "already has the flag -frtti"),
    ("flag_can_mark_all", "flag = 'mark'\nrequires = ['returns_void']", "cannot check `requires`"),
    ("flag_can_mark_all", "flag = 'mark'\nargs = [{ name = 'Size', type = 'int' }]", "has no `default`"),
    ("flag_can_mark_all", "flag = 'mark'\nsubjects = ['CXXMethod']", "lacks `Function`"),
    ("given_twice", "flag = 'x'\n[[attribute]]\nspelling = 'b'\ndoc = 'x'\nflag = 'x'", "the flag `-fx` more than once"),
    ("quoted_is_for_enums", "args = [{ name = 'Size', type = 'int', quoted = true }]", "only an `enum`"),
    ("enum_values_are_words", "args = [{ name = 'Mode', type = 'enum', values = ['a-b'], quoted = false }]", "must be identifiers"),
    ("enum_values_are_words", "args = [{ name = 'Mode', type = 'enum', values = ['a\"b'] }]", "must be ASCII"),
    ("list_comes_last", "args = [{ name = 'Aa', type = 'int', many = true }, { name = 'Bb', type = 'int' }]", "only the last"),
    ("type_stands_alone", "args = [{ name = 'Aa', type = 'type' }, { name = 'Bb', type = 'int' }]", "only argument"),
    ("argument_fits_subjects", "subjects = ['GlobalVar']\nargs = [{ name = 'Which', type = 'param' }]", "to be a function with parameters"),
    ("argument_names_differ", "args = [{ name = 'Aa', type = 'int' }, { name = 'AaExpr', type = 'string' }]", "conflicts with another argument"),
    ("default_fits", "args = [{ name = 'Hook', type = 'function', default = 'f' }]", "has no default"),
    ("kind_holds_arguments", "ir.kind = 'string'\nargs = [{ name = 'Low', type = 'expr' }]", "cannot represent an `expr`"),
    ("kind_holds_arguments", "ir.kind = 'string'\nargs = [{ name = 'Mode', type = 'enum', values = ['a,b'], many = true }]", "joins values with commas"),
    ("int_takes_one_argument", "ir.kind = 'int'\nargs = [{ name = 'Size', type = 'unsigned', many = true }]", "exactly one"),
    ("spelling_is_free", "aliases = ['interrupt']\ntargets = ['thumb']", "targets that the other attribute lacks"),
    ("spelling_is_free", "syntax = []\nnamespace = 'gnu'\naliases = ['cold']", "belongs to Clang's attribute Cold"),
    ("spelling_is_free", "[[attribute]]\nname = 'B'\nspelling = 'mark'\ndoc = 'x'\nir.name = 'b'", "more than once"),
    ("spelling_can_be_shared", "aliases = ['interrupt']\ntargets = ['lanai']", "cannot be written as"),
    ("namesakes_parse_alike", "syntax = []\nnamespace = 'acme'\naliases = ['cold']\nargs = [{ name = 'How', type = 'identifier' }]", "as those of Cold"),
    ("targets_can_be_joined", "targets = ['RISCV', 'Windows']", "cannot be combined"),
    ("target_is_known", "targets = ['RISC']", "did you mean `RISCV`?"),
    ("language_is_known", "languages = ['C++']", "did you mean `CPlusPlus`?"),
    ("other_is_known", "excludes = ['Nakd']", "did you mean `Naked`?"),
    ("other_is_known", "implies = ['Nakd']", "did you mean `Naked`?"),
    ("refers_to_itself", "implies = ['Mark']", "`Mark` implies itself"),
    ("implied_and_excluded", "implies = ['Cold']\nexcludes = ['Cold']", "both implies and excludes `Cold`"),
    ("implied_takes_no_arguments", "implies = ['B']\n[[attribute]]\nname = 'B'\nargs = [{ name = 'Size', type = 'int' }]", "`B` cannot be implied"),
    ("implied_has_a_handler", "implies = ['B']\n[[attribute]]\nspelling = 'b'\ndoc = 'x'\nimplies = ['Cold']", "would not add Cold"),
    ("suppresses_is_known", "suppresses = ['optnon']", "did you mean `optnone`?"),
    ("suppresses_on_functions", "suppresses = ['optnone']\nsubjects = ['Field']", "only on a function"),
    ("clang_key_without_clang", "clang = false\nheading = 'x'", "has no effect"),
    ("on_without_clang", "clang = false\nir.on = 'call'", "`clang` is false"),
    ("nothing_to_add", "clang = false\nir.kind = 'string'", "needs no edit"),
    ("doc_can_be_compiled", "doc_rst = ')reST\"'", "raw string"),
    ("requirement_has_a_subject", "requires = ['returns_void']\nsubjects = ['GlobalVar']", "`returns_void` applies only to functions"),
    ("requirement_has_a_subject", "requires = ['pointer']\nsubjects = ['Record']", "`Record` also matches other nodes"),
    ("requirements_agree", "requires = ['returns_void', 'pointer']", "requires a return value"),
    ("requirements_agree", "requires = ['integer', 'pointer']", "mutually exclusive"),
    ("requirements_agree", "requires = ['not_member']\nsubjects = ['ObjCMethod']", "conflicts with a method"),
    ("needed_can_stand_beside", "needs = ['Cold']\nexcludes = ['Cold']", "can never be present"),
    ("other_is_known", "needs = ['Cld']", "did you mean `Cold`?"),
    ("code_is_balanced", "code.check = '} void more() {'", "`code.check` has an unbalanced"),
    ("code_is_balanced", "code.function = 'f(); /* open'", "`code.function` has an unbalanced"),
    ("code_is_balanced", "code.members = 'int f() { return a[{0}]; }'", "`}]` would end"),
    ("code_has_a_subject", "code.global = 'f();'", "would never run"),
    ("diagnostic_name", "diagnostic = [{ name = 'bad_thing', text = 'x' }]", "not a valid diagnostic name"),
    ("diagnostic_text", "diagnostic = [{ name = 'err_a', text = '100% wrong' }]", "`%%`"),
    ("diagnostic_is_free", "diagnostic = [{ name = 'err_elsewhere', text = 'x' }]", "already has the diagnostic"),
    ("warning_flag_is_free", "diagnostic = [{ name = 'warn_unused', text = 'x' }]", "-Wunused"),
    ("given_twice", "requires = ['pointer']\ndiagnostic = [{ name = 'err_mark_pointer', text = 'x' }]", "more than once"),
    ("argument_name", "args = [{ name = 'Class', type = 'int' }]", "not a valid argument name"),
    ("argument_names_differ", "args = [{ name = 'AaLength', type = 'int' }, { name = 'Aa', type = 'string' }]", "conflicts with another argument"),
    ("range_fits", "args = [{ name = 'Size', type = 'unsigned', min = -1 }]", "does not fit"),
    ("default_fits", "args = [{ name = 'Size', type = 'int', max = 3, default = 4 }]", "not one of its values"),
    ("range_is_for_integers", "args = [{ name = 'Text', type = 'string', max = 3 }]", "only `int` and `unsigned`"),
    ("enum_has_values", "args = [{ name = 'Mode', type = 'enum' }]", "needs `values`"),
    ("enum_values_are_words", "args = [{ name = 'Mode', type = 'enum', values = ['a_b', 'aB'] }]", "differ in more than case"),
    ("enum_values_can_be_written", "args = [{ name = 'Mode', type = 'enum', values = ['default'] }]", "is reserved"),
    ("enum_values_can_be_written", "args = [{ name = 'System', type = 'enum', values = ['linux'] }]", "predefined macro"),
    ("argument_name", "args = [{ name = 'Create', type = 'int' }]", "code that TableGen generates"),
    ("argument_name", "args = [{ name = 'Assert', type = 'int' }]", "`assert` is a macro"),
    ("argument_name", "args = [{ name = 'D', type = 'int' }]\ncode.check = ';'", "collides with a name"),
    ("argument_names_differ", "args = [{ name = 'GetSize', type = 'int' }, { name = 'Size', type = 'int' }]", "conflicts with another argument"),
    ("argument_hides_no_member", "args = [{ name = 'Kind', type = 'int' }]", "every attribute inherits"),
    ("argument_hides_no_member", "args = [{ name = 'Clone', type = 'int' }]", "every attribute inherits"),
    ("ir_name_is_free", "name = 'Profile'", "already uses the name"),
    ("ir_name_is_free", "name = 'Range'", "already uses the name"),
    ("class_name_is_free", "name = 'AddAligned'", "already uses the name"),
    ("name_is_no_macro", "name = 'EOF'", "may collide with a macro"),
    ("name_is_no_macro", "ir.name = 'DEBUG_TYPE'", "may collide with a macro"),
    ("spelling_can_be_written", "aliases = ['unix']", "predefined macro"),
    ("spellings_fit", "aliases = ['a', 'b']\nnamespace = 'acme'", "has 15 spellings"),
    ("subject_is_complete", "subjects = ['OMPDeclareReduction']", "a directive's declaration"),
    ("subject_is_in_the_language", "subjects = ['CXXMethod']\nlanguages = ['COnly']", "C has no `CXXMethod`"),
    ("companions_agree", "implies = ['Hot', 'Cold']", "exclude each other"),
    ("companions_agree", "implies = ['Hot']\nneeds = ['Cold']", "exclude each other"),
    ("implied_and_excluded", "implies = ['AlwaysInline']\nir.inlining = 'keep'", "both implies and excludes"),
    ("implied_takes_no_arguments", "implies = ['Bounded']", "cannot be implied"),
    ("excluded_has_a_class", "excludes = ['Bounded']", "never attaches `Bounded`"),
    ("existing_is_sound", "ir = { kind = 'existing', name = 'naked' }", "implies = [\"Naked\"]"),
    ("existing_is_sound", "ir = { kind = 'existing', name = 'optnone', on = 'call' }", "only on a definition"),
    ("existing_is_sound", "ir = { kind = 'existing', name = 'optnone' }\nsuppresses = ['optnone']", "contradicts"),
    ("string_key_is_not_checked", "ir = { kind = 'string', name = 'frame-pointer' }", "verifier checks"),
    ("string_key_is_not_set", "ir = { kind = 'string', name = 'no-trapping-math' }", "on every function"),
    ("string_key_is_not_set", "ir.name = 'target'\nargs = [{ name = 'Cpu', type = 'string' }, { name = 'Size', type = 'int' }]", "\"target-cpu\""),
    ("doc_without_a_home", "ir = { kind = 'string', doc = 'x' }", "`ir.doc` is unused"),
    ("optional_arguments_come_last", "args = [{ name = 'Aa', type = 'int', default = 1 }, { name = 'Bb', type = 'int' }]", "has no default"),
];

/// Cases for other fixtures: (check id, fixture, keys for `build_mark_spec`, expected error).
#[rustfmt::skip]
const FIXTURE_CASES: &[(&str, &str, &str, &str)] = &[
    ("type_attribute_is_possible", "hand-listed", "[[address_space]]\nspelling = 'far'\nnumber = 77\ndoc = 'x'", "from LLVM 14"),
    ("arguments_are_possible", "classic", "args = [{ name = 'Hook', type = 'function' }]", "AttributeCommonInfo"),
    ("option_is_possible", "classic", "[[option]]\ndoc = 'x'\nflag = 'bare'", "(LLVM 10)"),
    ("pragma_and_keyword_are_possible", "classic", "pragma = 'acme mark'", "(LLVM 10)"),
    ("pragma_and_keyword_are_possible", "classic", "keyword = '__mark'", "(LLVM 10)"),
    ("symbol_keys_are_possible", "classic", "table = 'marks'", "too old for `table`"),
    ("debug_info_is_possible", "hand-listed", "debug_info = true", "LLVM 14"),
    ("link_pass_is_possible", "properties", "[[pass]]\nname = 'finder'\nstage = 'link'", "LLVM 15"),
    ("ir_pass_is_possible", "classic", "[[pass]]\nname = 'finder'", "new pass manager"),
    ("statements_are_possible", "classic", "subjects = ['Loop']", "too old for attributes on statements"),
    ("statements_can_be_mixed", "hand-listed", "subjects = ['Stmt']\nexcludes = ['Cold']", "has no statement subjects"),
    ("annotation_arguments_are_possible", "hand-listed", "ir.kind = 'annotation'\nargs = [{ name = 'Size', type = 'int' }]", "takes no arguments"),
    ("amended_alias_is_possible", "classic", "[[amend]]\nname = 'Cold'\naliases = ['chilly']", "would have to specify a spelling"),
    ("own_code_is_possible", "classic", "requires = ['pointer']", "too old"),
    ("diagnostic_is_worded", "markdown", "diagnostic = [{ name = 'err_a', text = 'Bad' }]", "starts with a capital"),
    ("diagnostic_is_worded", "markdown", "diagnostic = [{ name = 'err_a', text = 'OpenMP is bad.' }]", "ends in punctuation"),
    ("namespace_is_possible", "classic", "namespace = 'acme'", "too old"),
    ("outlining_is_a_choice", "classic", "ir.outlining = 'inherit'", "is always drop"),
    ("amended_exclusion_is_possible", "hand-listed", "[[amend]]\nname = 'Cold'\nexcludes = ['Naked']", "too old"),
    ("value_keyword_needs_properties", "hand-listed", "subjects = ['ParmVar']", "kind = \"string\""),
    ("listed_keyword_is_free", "hand-listed", "ir.name = 'hidden'", "`hidden` is already a keyword"),
    ("int_kind_is_possible", "hand-listed", "args = [{ name = 'Size', type = 'unsigned' }]\nir.kind = 'int'", "addRawIntAttr"),
    ("zero_is_a_value", "properties", "args = [{ name = 'Size', type = 'unsigned', min = 0 }]\nir.kind = 'int'", "min = 1"),
    ("late_word_is_possible", "properties", "args = [{ name = 'Size', type = 'int' }, { name = 'Unit', type = 'identifier' }]", "make it the first argument"),
];

/// Cases with a complete spec: (check id, spec, expected error).
#[rustfmt::skip]
const SPEC_CASES: &[(&str, &str, &str)] = &[
    ("target_is_given", "[[calling_convention]]\nspelling = 'lean'\ndoc = 'x'", "has no target"),
    ("name_is_given", "[[attribute]]\ndoc = 'x'", "no `spelling` and no `name`"),
    ("option_values_fit", "[[option]]\ndoc = 'x'\nflag = 'bare'\ntype = 'unsigned'\nmin = 2\nmax = 1", "greater than"),
    ("option_flag_is_free", "[[option]]\ndoc = 'x'\nflag = 'merge-all-constants'", "Driver/Options.td"),
    ("option_flag_is_free", "[[option]]\ndoc = 'x'\nflag = 'rtti'", "fno_rtti"),
    ("option_name_is_free", "[[option]]\ndoc = 'x'\nflag = 'bare'\nname = 'Freestanding'", "LangOptions.def"),
    ("option_name_is_free", "[[option]]\ndoc = 'x'\nflag = 'bare'\nname = 'NoBuiltin'", "LangOptions.h"),
    ("macro_is_free", "[[option]]\ndoc = 'x'\nflag = 'bare'\nmacro = '__clang__'", "InitPreprocessor.cpp"),
    ("pass_name_is_a_word", "[[pass]]\nname = '9'", "not a valid pass name"),
    ("pass_can_be_copied", "[[pass]]\nname = 'finder'\nlink_options = ['libz.a']", "relative path"),
    ("pass_name_is_free", "[[pass]]\nname = 'dce'", "LLVM already has a pass"),
    ("pass_reads_a_mark", "[[attribute]]\nspelling = 'a'\ndoc = 'x'\nir.kind = 'none'\n[[pass]]\nname = 'finder'\nreads = ['a']", "stays in the AST"),
    ("doc_is_given", "[[attribute]]\nspelling = 'mark'", "has no `doc`"),
    ("doc_without_a_home", "[[attribute]]\nname = 'Mark'\ndoc_rst = 'x'", "`doc_rst` is unused"),
    ("key_without_spelling", "[[attribute]]\nname = 'Mark'\nimplies = ['Cold']", "without a `spelling`"),
    ("doc_is_shallow", "[[amend]]\nname = 'Hot'\ndoc = '>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>x'", "limit of 32"),
    ("amended_doc_can_be_compiled", "[[amend]]\nname = 'Hot'\ndoc = 'A )reST\" b.'", "raw string"),
    ("amended_can_be_widened", "[[amend]]\nname = 'Hot'\ntargets = ['lanai']", "available on every target"),
    ("amended_can_be_widened", "[[amend]]\nname = 'interrupt'\ntargets = ['lanai']", "a separate [[attribute]]"),
    ("amended_can_be_widened", "[[amend]]\nname = 'Flatten'\nsubjects = ['Var']", "has no list of declaration subjects"),
    ("amended_handler_takes_any_subject", "[[amend]]\nname = 'Hot'\nsubjects = ['Var']", "may depend on its current subjects"),
    ("spelling_is_free", "[[amend]]\nname = 'Hot'\naliases = ['cold']", "belongs to Clang's attribute Cold"),
    ("amended_is_known", "[[amend]]\nname = 'Hott'\ndoc = 'x'", "did you mean"),
    ("amendment_does_something", "[[amend]]\nname = 'Hot'", "changes nothing"),
    ("amended_once", "[[amend]]\nname = 'Hot'\ndoc = 'x'\n[[amend]]\nname = 'hot'\ndoc = 'x'", "amend Hot more than once"),
    ("amended_excludes_another", "[[amend]]\nname = 'Hot'\nexcludes = ['Hot']", "not the name of another"),
    ("amended_has_a_text", "[[amend]]\nname = 'Hot'\nheading = 'x'", "needs documentation text"),
    ("amended_docs_record_is_usable", "[[amend]]\nname = 'Hot'\ndoc = 'x'\ndoc_name = 'Cold'", "cannot be the name of a documentation record"),
    ("amended_docs_are_not_shared", "[[amend]]\nname = 'noinline'\ndoc = 'x'", "also documents AlwaysInline"),
];

/// Cases for an edited `modern` tree: (check id, [path, from, replacement], spec, expected error).
#[rustfmt::skip]
const EDITED_TREE_CASES: &[(&str, [&str; 3], &str, &str)] = &[
    ("subject_condition_is_balanced", [ATTR_TD, "isLocal(S)", "isLocal(S"], "[[attribute]]\nspelling = 'a'\ndoc = 'x'\nsubjects = ['LocalVar']", "unbalanced parentheses"),
    ("option_value_is_free", ["clang/include/clang/Basic/LangOptions.h", "GCOnly", "Bare_On"], "[[option]]\ndoc = 'x'\nflag = 'bare'\ntype = 'enum'\nvalues = ['on', 'off']", "Bare_On"),
    ("amended_is_one", [ATTR_TD, "\"naked\"", "\"hot\""], "[[amend]]\nname = 'hot'\ndoc = 'x'", "spelling of Hot and Naked"),
    ("machine_pass_reaches_each_back_end", ["clang/lib/CodeGen/BackendUtil.cpp", "(void)PB;", "buildCodeGenPipeline();"], "[[pass]]\nname = 'late'\nstage = 'machine'", "would not run there"),
    ("amended_can_be_documented", [ATTR_TD, "GCC<\"naked\">", ""], "[[amend]]\nname = 'Naked'\ndoc = 'x'", "has no spelling"),
    ("implied_takes_no_arguments", [ATTR_TD, "\"naked\">];", "\"naked\">]; let Args = [X];"], "[[attribute]]\nspelling = 'a'\ndoc = 'x'\nimplies = ['Naked']", "takes arguments"),
    ("code_stays", [BITCODES_HEADER, "ATTR_KIND_COLD =", "ATTR_KIND_A = 99, ATTR_KIND_COLD ="], "[[attribute]]\nspelling = 'a'\ndoc = 'x'", "`ir.code = 99` keeps"),
    ("bit_set_has_room", ["llvm/lib/IR/AttributeImpl.h", "AvailableAttrs", "Bits"], "[[attribute]]\nspelling = 'a'\ndoc = 'x'", "has no anchor"),
    ("extractor_case_is_in_a_group", [CODE_EXTRACTOR, "// Dropped.", "case Attribute::A: break;"], "[[attribute]]\nspelling = 'a'\ndoc = 'x'", "outside its groups"),
];

/// Cases for a `[[calling_convention]]` named `lean`: (check id, other keys, expected error).
#[rustfmt::skip]
const CONVENTION_CASES: &[(&str, &str, &str)] = &[
    ("number_fits", "number = 256\ntarget.x86_64 = {}", "8 bits"),
    ("convention_number_is_free", "number = 8\ntarget.x86_64 = {}", "Fast already has the number 8"),
    ("convention_name_is_free", "name = 'Fast'\ntarget.x86_64 = {}", "with the name `Fast`"),
    ("convention_name_is_free", "name = 'AllRegs'\ntarget.x86_64 = {}", "with the name `AllRegs`"),
    ("type_class_name_is_free", "name = 'Parsed'\ntarget.x86_64 = {}", "`ParsedAttr`"),
    ("type_keyword_macro_is_free", "keyword = '_Noreturn'\ntarget.x86_64 = {}", "already has the macro or keyword"),
    ("spelling_is_free", "aliases = ['cold']\ntarget.x86_64 = {}", "belongs to Clang's attribute Cold"),
    ("gnu_spelling_exists", "syntax = ['declspec']\ntarget.x86_64 = {}", "which `syntax` omits"),
    ("target_is_known", "target.x86-64 = {}", "did you mean `x86_64`?"),
    ("registers_are_valid", "target.x86_64.result_registers = []", "is empty"),
    ("registers_are_valid", "target.lanai.argument_registers = ['R1]>>']", "not a register name"),
    ("given_twice", "target.x86_64.argument_registers = ['R12', 'r12']", "has R12 twice"),
    ("given_twice", "target.x86_64 = {}\n[[attribute]]\nspelling = 'other'\nname = 'Lean'\ndoc = 'x'", "`Lean` more than once"),
    ("given_twice", "number = 40\ntarget.x86_64 = {}\n[[calling_convention]]\nspelling = 'b'\ndoc = 'x'\nnumber = 150\ntarget.x86_64 = {}", "DWARF"),
    ("result_is_not_saved", "target.lanai = { result_registers = ['R8'], callee_saved_registers = ['R8'] }", "cannot hold a result"),
    ("register_is_usable", "target.x86_64.argument_registers = ['R99']", "R99 is not a register"),
    ("register_is_usable", "target.x86_64.argument_registers = ['RSP']", "the stack pointer"),
    ("register_is_usable", "target.x86_64.argument_registers = ['RBX']", "the base pointer"),
    ("register_is_usable", "target.x86_64.argument_registers = ['EAX']", "cannot be in `argument_registers`"),
    ("register_is_usable", "target.x86_64.result_registers = ['R12']", "callee-saved in the C convention"),
    ("register_is_usable", "target.x86_64 = { result_registers = ['RAX'], callee_saved_registers = ['RBX', 'RBP', 'RDX'] }", "holds a result"),
    ("register_is_usable", "target.aarch64.callee_saved_registers = ['X19', 'FP', 'LR', 'X1']", "holds a result"),
    ("register_is_usable", "target.x86_64.callee_saved_registers = ['RBX', 'RBP', 'XMM0']", "holds a result"),
    ("register_is_usable", "target.aarch64.argument_registers = ['X9']", "scratch register"),
    ("frame_registers_are_saved", "target.aarch64.callee_saved_registers = ['X19', 'FP']", "preserve LR"),
    ("frame_registers_are_saved", "target.x86_64.callee_saved_registers = []", "must preserve"),
];

/// Cases for an `[[address_space]]` named `far`.
#[rustfmt::skip]
const ADDRESS_SPACE_CASES: &[(&str, &str, &str)] = &[
    ("number_fits", "number = 0\ndoc = 'x'", "0 is the default"),
    ("address_space_is_not_the_targets", "number = 256\ndoc = 'x'", "x86_64 gives the address space 256"),
    ("address_space_is_not_the_targets", "number = 1\ntargets = ['ARM']\nsection = 'far'\ndoc = 'x'", "amdgcn gives"),
    ("section_is_valid", "number = 77\nsection = 'a\"b'\ndoc = 'x'", "cannot be a section name"),
    ("type_doc_can_be_compiled", "number = 77\ndoc = '`)reST\"`'", "raw string literal"),
    ("type_targets_can_be_joined", "number = 77\ntargets = ['ARM', 'Windows']\ndoc = 'x'", "cannot be combined"),
    ("given_twice", "number = 77\ndoc = 'x'\n[[address_space]]\nspelling = 'b'\nnumber = 77\ndoc = 'x'", "address space `77`"),
];

#[test]
fn each_check_rejects_a_spec_and_reports_the_cause() {
    let mut untested_ids: BTreeSet<&str> = RejectionReason::VARIANTS.iter().map(Into::into).collect();
    let rule_checks = RULES.checks.iter().filter(|check| check.entry_kind != EntryKind::Audit);
    untested_ids.extend(rule_checks.map(|check| &*check.id));
    let mut mismatches = Vec::new();
    let mut assert_check_rejects = |tree: &Tree, id: &str, spec: &str, expected_error: &str| {
        let Err(error) = tree.build_plan(spec, Operation::Apply) else {
            panic!("`{id}` accepts {spec}");
        };
        let matching_diagnostic = error.0.iter().find(|diagnostic| diagnostic.check_id.as_deref() == Some(id));
        let message = matching_diagnostic.map(|diagnostic| Error::from(diagnostic.clone()).to_string());
        if !message.is_some_and(|message| message.contains(expected_error)) {
            mismatches.push(format!("{id} lacks {expected_error:?}: {error}"));
        }
        untested_ids.remove(id);
    };
    let modern_tree = Tree::new_modern();
    for (id, keys, expected_error) in KEY_CASES {
        assert_check_rejects(&modern_tree, id, &build_mark_spec(keys), expected_error);
    }
    let arguments = (0..16).map(|index| format!("{{ name = 'Size{index}', type = 'int' }},"));
    let oversized_spec = build_mark_spec(&format!("args = [{}]", arguments.collect::<String>()));
    assert_check_rejects(&modern_tree, "arguments_fit", &oversized_spec, "at most 15");
    let (shared_spelling_tree, build_target_spec) =
        (Tree::new_modern(), |target| build_mark_spec(&format!("targets = ['{target}']\nir.kind = 'none'")));
    shared_spelling_tree.apply_spec(&(build_target_spec("ARM") + &build_target_spec("lanai") + "name = 'Other'"));
    let renamed_spec = build_target_spec("ARM").replace("\"mark\"", "'new'\nname = 'Mark'");
    assert_check_rejects(&shared_spelling_tree, "host_keeps_its_guests", &renamed_spec, "Other shares the spelling");
    let table_tree = Tree::new_modern();
    table_tree.apply_spec("[[attribute]]\nspelling = 'first'\ndoc = 'x'\ntable = 'marks'");
    assert_check_rejects(
        &table_tree,
        "table_is_free",
        &build_mark_spec("table = 'marks'"),
        "belongs to the attribute First",
    );
    let (dialect_tree, option) = (Tree::new_modern(), "[[option]]\nflag = 'bare'\ndoc = 'x'\n");
    dialect_tree.apply_spec(&format!(
        "{option}[[attribute]]\nspelling = 'first'\ndoc = 'x'\nlanguages = ['Bare']\npragma = 'acme mark'"
    ));
    assert_check_rejects(
        &dialect_tree,
        "pragma_is_unused",
        &build_mark_spec("pragma = 'acme mark'"),
        "attribute First",
    );
    for (id, fixture, keys, expected_error) in FIXTURE_CASES {
        assert_check_rejects(&Tree::new(fixture), id, &build_mark_spec(keys), expected_error);
    }
    for (id, spec, expected_error) in SPEC_CASES {
        assert_check_rejects(&modern_tree, id, spec, expected_error);
    }
    let format_convention = |spelling: &str| format!("[[calling_convention]]\nspelling = '{spelling}'\ndoc = 'x'\n");
    for (id, keys, expected_error) in CONVENTION_CASES {
        assert_check_rejects(&modern_tree, id, &(format_convention("lean") + keys), expected_error);
    }
    let format_for_x86 = |spelling: &str| format_convention(spelling) + "target.x86_64 = {}\n";
    assert_check_rejects(
        &modern_tree,
        "convention_keyword_is_free",
        &format_for_x86("fast").replace("doc", "name = 'Quick'\ndoc"),
        "`fastcc`",
    );
    let conventions = String::from_iter(
        (0..8).map(|index| format_for_x86(&format!("lean{index}")).replace("doc", &format!("number = 3{index}\ndoc"))),
    );
    assert_check_rejects(&modern_tree, "conventions_fit", &conventions, "can store 8 calling conventions");
    let (address_space, space_tree) = ("[[address_space]]\nspelling = 'far'\n", Tree::new_modern());
    for (id, keys, expected_error) in ADDRESS_SPACE_CASES {
        assert_check_rejects(&modern_tree, id, &format!("{address_space}{keys}"), expected_error);
    }
    space_tree.run_with_fixtures(&["apply", "--no-commit"], &["types"]).assert_success();
    assert_check_rejects(
        &space_tree,
        "address_space_is_free",
        &format!("{address_space}number = 77\ndoc = 'x'"),
        "Untrusted already has",
    );
    for (id, [path, original, replacement], spec, expected_error) in EDITED_TREE_CASES {
        let tree = Tree::new_modern();
        tree.replace_in_file(path, original, replacement);
        assert_check_rejects(&tree, id, spec, expected_error);
    }
    let (tree, destination) = (Tree::new_modern(), "llvm/lib/Transforms/Utils/OwnPass.cpp");
    tree.write_file(destination, "int Mine;\n");
    let pass_spec = format!("[[pass]]\nname = 'own'\nsource = {:?}", tree.root.join(destination));
    assert_check_rejects(&tree, "source_is_no_copy", &build_mark_spec(&pass_spec), "same file as its generated copy");
    let mut specs = Specs::default();
    let amendment = Document::new("spec", "[[amend]]\nname = 'Hot'\ndoc = 'x'");
    specs.add_document(&amendment).unwrap();
    let error = Model::lower_for_plugin(&specs, 19).err().unwrap();
    assert!(error.to_string().contains("`try` does not support [[amend]]"));
    untested_ids.remove("plugin_can_do_it");
    let error = dialect_tree.build_plan(option, Operation::Remove { force: true }).err().unwrap();
    assert!(error.to_string().contains("First needs -fbare"));
    untested_ids.remove("removed_option_is_unused");
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    assert_eq!(untested_ids, BTreeSet::new());
}

#[test]
fn dissimilar_name_is_not_suggested() {
    let output = Tree::new_modern()
        .assert_spec_rejected(&build_mark_spec("targets = ['MOS']"))
        .assert_stderr_contains("add it to Triple::ArchType first");
    assert!(!output.stderr.contains("did you mean"));
}

#[test]
fn name_that_shadows_the_class_at_an_insertion_site_is_rejected() {
    Tree::new_modern()
        .assert_spec_rejected(&build_mark_spec("name = 'New'\nargs = [{ name = 'Size', type = 'int' }]"))
        .assert_stderr_contains("SemaDecl.cpp:6 already uses the name `NewAttr`");
}

#[test]
fn incompletely_defined_existing_attribute_is_rejected() {
    let (tree, spec) = (Tree::new_modern(), build_mark_spec("ir = { kind = 'existing', name = 'cold' }"));
    tree.run_with_spec(&["apply", "--dry-run"], &spec).assert_success();
    tree.replace_in_file(BITCODE_READER, "return Attribute::Cold;", "break;");
    tree.assert_spec_rejected(&spec)
        .assert_stderr_contains("only partly implemented")
        .assert_stderr_contains("the reader does not map");
}

#[test]
fn a_spec_that_cannot_be_read_is_rejected() {
    let tree = Tree::new_modern();
    tree.assert_spec_rejected(&build_mark_spec("ir.code = 0")).assert_stderr_contains("a positive integer");
    tree.assert_spec_rejected("").assert_stderr_contains("has no [[attribute]]");
}

#[test]
fn specs_are_lowered_without_a_tree() {
    let lower_spec = |text: &str| {
        let mut specs = Specs::default();
        specs.add_document(&Document::new("spec", text)).unwrap();
        let (model, mut rejections) = Model::lower_specs(&specs, TreeFacts::default(), Purpose::default());
        rejections.extend(model.find_conflicts(TreeFacts::default()));
        (model, Vec::from_iter(rejections.iter().map(|rejection| rejection.reason)))
    };
    let (model, reasons) = lower_spec(&std::fs::read_to_string(get_spec_path("subjects")).unwrap());
    let kinds = model.iter_attributes().map(|attribute| attribute.ir.kind.to_spec_kind().to_string());
    assert_eq!(reasons, []);
    assert_eq!(Vec::from_iter(kinds), ["enum", "enum", "enum", "string", "none", "existing", "enum"]);
    let global_spec = build_mark_spec("subjects = ['globalvar']\nir.kind = 'enum'");
    assert_eq!(lower_spec(&global_spec).1, [RejectionReason::KeywordOnGlobal]);
}

#[test]
fn spelling_defined_in_an_included_file_is_rejected() {
    let tree = Tree::new_modern();
    tree.write_file(ATTR_TD, tree.read_file(ATTR_TD) + "include \"fork/More.td\"\n");
    tree.write_file(
        "clang/include/fork/More.td",
        "def Theirs : InheritableAttr { let Spellings = [GNU<\"mark\">]; }\n",
    );
    tree.assert_spec_rejected(&build_mark_spec("")).assert_stderr_contains("Theirs");
}

#[test]
fn invalid_command_line_exits_with_2() {
    let tree = Tree::new_modern();
    for arguments in
        [&["apply", "--force"][..], &["apply", "--author", "nobody"], &["apply", "--no-commit", "--split"], &["verify"]]
    {
        tree.run_tool(arguments).assert_status(2);
    }
}
