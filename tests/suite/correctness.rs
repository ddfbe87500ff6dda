//! Edits that would compile but be incorrect. A rule or a rejection prevents each of them.

use crate::support::*;

const INT_KEYS: &str = "args = [{ name = 'Size', type = 'unsigned' }]\nir.kind = 'int'";

fn create_applied_tree(fixture: &str, keys: &str) -> Tree {
    let tree = Tree::new(fixture);
    tree.apply_spec(&build_mark_spec(keys));
    tree
}

#[test]
fn reader_case_is_inserted_outside_conditional_blocks() {
    create_applied_tree("modern", "")
        .assert_file_contains(BITCODE_READER, "  case bitc::ATTR_KIND_MARK:\n    return Attribute::Mark;\n#ifdef");
}

#[test]
fn entry_inside_a_conditional_block_is_rejected() {
    let tree = create_applied_tree("modern", "");
    tree.replace_in_file(
        CODE_EXTRACTOR,
        "      case Attribute::Mark:\n",
        "#ifdef FORK_ONLY\n      case Attribute::Mark:\n#endif\n",
    );
    tree.assert_spec_rejected(&build_mark_spec("")).assert_stderr_contains("inside #if");
}

#[test]
fn the_default_number_is_not_the_next_free_one() {
    assert!(!create_applied_tree("modern", "").read_file(BITCODES_HEADER).contains("= 49"));
}

#[test]
fn an_int_is_parsed_printed_and_read() {
    let tree = create_applied_tree("modern", INT_KEYS);
    tree.assert_file_contains("llvm/lib/AsmParser/LLParser.cpp", "B.addRawIntAttr(Attr, Value);");
    tree.assert_file_contains("llvm/lib/IR/Attributes.cpp", "\"mark(\" + Twine(getValueAsInt())");
    tree.assert_file_contains(
        BITCODE_READER,
        "else if (Kind == Attribute::Mark)\n            B.addRawIntAttr(Kind, Record[++i]);",
    );
}

#[test]
fn an_optional_argument_gets_a_handler() {
    let tree = create_applied_tree("modern", "args = [{ name = 'Size', type = 'int', default = 4 }]");
    assert!(!tree.read_file(ATTR_TD).contains("let SimpleHandler"));
    tree.assert_file_contains(SEMA_DECL_ATTR, "int Size = 4;");
}

#[test]
fn conflicting_values_are_diagnosed_in_a_list_and_across_declarations() {
    let tree = create_applied_tree("modern", INT_KEYS);
    tree.assert_file_contains(SEMA_DECL_ATTR, "mergeMark(*this, D, A, IsInherited, &MarkAttr::getSize)");
    tree.assert_file_contains(SEMA_DECL_ATTR, "S.mergeMarkAttr(D, A, /*IsInherited=*/false)");
    tree.assert_file_contains("clang/lib/Sema/SemaDecl.cpp", "S.mergeMarkAttr(D, *A, true)");
}

#[test]
fn parameter_attribute_uses_the_ir_argument_mapping() {
    create_applied_tree("modern", "subjects = ['ParmVar']")
        .assert_file_contains("clang/lib/CodeGen/CGCall.cpp", "IRArgs.getIRArgs(ArgNo)");
}

#[test]
fn string_attribute_is_propagated_by_a_generated_merge_function() {
    let tree = create_applied_tree("modern", "ir = { kind = 'string', inlining = 'propagate' }");
    tree.assert_file_contains(KINDS_TD, "MergeRule<\"propagateMark\">");
    tree.assert_file_contains("llvm/lib/IR/Attributes.cpp", "Caller.addFnAttr(Callee.getFnAttribute(\"mark\"));");
}

#[test]
fn extractor_case_is_inserted_in_the_correct_group() {
    create_applied_tree("modern", "")
        .assert_file_contains(CODE_EXTRACTOR, "Cold:\n      case Attribute::Mark:\n      case Attribute::No");
    create_applied_tree("modern", "ir.outlining = 'drop'")
        .assert_file_contains(CODE_EXTRACTOR, "Mark:\n      case Attribute::Naked:");
    create_applied_tree("modern", "subjects = ['ParmVar']")
        .assert_file_contains(CODE_EXTRACTOR, "Dereferenceable:\n      case Attribute::Mark:\n");
}

#[test]
fn case_is_never_inserted_after_a_fallthrough() {
    let tree = Tree::new_modern();
    tree.replace_in_file(SEMA_DECL_ATTR, "<ColdAttr>(S, D, AL);\n    break;", "<ColdAttr>(S, D, AL);");
    tree.apply_spec(&build_mark_spec("handler = 'explicit'"));
    tree.assert_file_contains(SEMA_DECL_ATTR, "handleNakedAttr(S, D, AL);\n    break;\n  case ParsedAttr::AT_Mark:");
}

#[test]
fn guards_parenthesize_the_original_condition() {
    let tree = Tree::new("classic");
    let original = tree.read_files();
    let build_guard_spec = |name| format!("[[attribute]]\nname = '{name}'\nsuppresses = ['optnone']\n");
    tree.apply_spec(&build_guard_spec("One"));
    tree.apply_spec(&build_guard_spec("Two"));
    let expected = "if (!D->hasAttr<TwoAttr>() &&\n      !D->hasAttr<OneAttr>() &&\n      (ShouldAddOptNone || D->hasAttr<OptimizeNoneAttr>())) {";
    tree.assert_file_contains(&format!("tools/{CODEGEN_MODULE}"), expected);
    tree.run_with_spec(&["remove", "--no-commit"], build_guard_spec("Two")).assert_success();
    tree.assert_file_contains(&format!("tools/{CODEGEN_MODULE}"), "&&\n      (ShouldAddOptNone");
    tree.run_with_spec(&["remove", "--no-commit"], build_guard_spec("One")).assert_success();
    assert_files_equal(&tree.read_files(), &original);
}

#[test]
fn always_inline_cannot_override_an_inlining_rule() {
    for keys in ["", "ir.inlining = 'never'", "ir.inlining = 'match'"] {
        create_applied_tree("modern", keys)
            .assert_file_contains(ATTR_TD, "def : MutualExclusions<[Mark, AlwaysInline]>;");
        let legacy_tree = create_applied_tree("hand-listed", keys);
        legacy_tree.assert_file_contains(SEMA_DECL_ATTR, "B = D->getAttr<AlwaysInlineAttr>()");
        legacy_tree.assert_file_contains("clang/lib/Sema/SemaDecl.cpp", "B = New->getAttr<AlwaysInlineAttr>()");
        legacy_tree.assert_file_contains("llvm/lib/Transforms/Utils/InlineFunction.cpp", "must respect Mark");
    }
}

#[test]
fn zero_is_out_of_range_where_it_means_no_value() {
    create_applied_tree("properties", INT_KEYS).assert_file_contains(SEMA_DECL_ATTR, "Arg1, 1, 1, UINT32_MAX, Size");
    create_applied_tree("modern", INT_KEYS).assert_file_contains(SEMA_DECL_ATTR, "Arg1, 1, 0, UINT32_MAX, Size");
    Tree::new("properties")
        .assert_spec_rejected(&build_mark_spec(&INT_KEYS.replace(" }", ", min = 0 }")))
        .assert_stderr_contains("min = 1");
}

#[test]
fn non_first_identifier_argument_requires_strict_enum_parameters() {
    let keys = "args = [{ name = 'Size', type = 'int' }, { name = 'Unit', type = 'identifier' }]";
    create_applied_tree("modern", keys).assert_file_contains(ATTR_TD, "let StrictEnumParameters = 1;");
    Tree::new("properties")
        .assert_spec_rejected(&build_mark_spec(keys))
        .assert_stderr_contains("make it the first argument");
}

#[test]
fn a_global_is_marked_on_each_path_that_emits_one() {
    let tree = create_applied_tree("modern", "subjects = ['GlobalVar']");
    assert_eq!(tree.read_file(CODEGEN_MODULE).matches("GV->addAttribute(\"mark\");").count(), 2);
    tree.assert_file_contains(MARKS_HEADER, "\"mark\", markVariables");
    tree.assert_file_contains("clang/lib/CodeGen/CGDecl.cpp", "var->addAttribute(\"mark\");");
}

#[test]
fn attribute_for_unmodified_llvm_is_preserved_by_clang() {
    for keys in ["ir.kind = 'string'", "ir.kind = 'metadata'", "subjects = ['GlobalVar']"] {
        let (before, tree) = (Tree::new_modern().read_files(), create_applied_tree("modern", keys));
        let mut edited_files = tree.read_files().into_iter().filter(|(path, text)| before.get(path) != Some(text));
        assert!(edited_files.all(|(path, _)| path.starts_with("clang/")));
        let expected_call = if keys.contains("GlobalVar") { "addCompilerUsedGlobal" } else { "keepUninlined," };
        tree.assert_file_contains(MARKS_HEADER, expected_call);
    }
}

#[test]
fn inlining_allow_and_implied_always_inline_add_no_inlining_rule() {
    for keys in ["ir.inlining = 'allow'", "implies = ['AlwaysInline']"] {
        let tree = create_applied_tree("modern", keys);
        assert!(!tree.read_file(KINDS_TD).contains("<MarkAttr>"));
        assert!(!tree.read_file(ATTR_TD).contains("[Mark, AlwaysInline]"));
        assert!(!tree.read_file(CODEGEN_MODULE).contains("B.addAttribute(llvm::Attribute::NoInline)"));
    }
}
