//! Tests of `audit`.

use crate::support::*;

#[test]
fn complete_tree_has_no_errors_before_or_after_apply() {
    for fixture in TREE_FIXTURES {
        let tree = Tree::new(fixture);
        let output = tree.run_tool(&["audit"]).assert_success().assert_stderr_contains("notes on missing docs");
        assert_eq!(output.stdout, "");
        tree.run_tool(&["audit", "--verbose"])
            .assert_success()
            .assert_stdout_contains("note: Naked has no documentation");
        tree.run_with_fixtures(&["apply", "--no-commit"], &BASIC_SPECS).assert_success();
        tree.run_tool(&["audit"]).assert_success();
    }
}

#[test]
fn each_missing_entry_is_reported_with_its_file() {
    let int_keys = "args = [{ name = 'Size', type = 'unsigned' }]\nir.kind = 'int'";
    for (fixture, keys, path, missing_entry) in [
        ("modern", "", BITCODE_READER, "case bitc::ATTR_KIND_MARK:"),
        ("modern", "subjects = ['Loop']", "clang/lib/Sema/SemaStmtAttr.cpp", "case ParsedAttr::AT_Mark:"),
        ("modern", "", BITCODE_WRITER, "return bitc::ATTR_KIND_MARK;"),
        ("modern", "", BITCODES_HEADER, "ATTR_KIND_MARK = 49,"),
        ("modern", "", CODE_EXTRACTOR, "case Attribute::Mark:"),
        ("modern", int_keys, BITCODE_READER, "B.addRawIntAttr(Kind"),
        ("modern", int_keys, "llvm/lib/AsmParser/LLParser.cpp", "parseUInt32"),
        ("modern", int_keys, "llvm/lib/IR/Attributes.cpp", "getValueAsInt"),
        ("hand-listed", "", "llvm/lib/AsmParser/LLLexer.cpp", "KEYWORD(mark);"),
        ("hand-listed", "", "llvm/lib/AsmParser/LLParser.cpp", "case lltok::kw_mark:"),
        ("hand-listed", "", "llvm/lib/IR/Attributes.cpp", "return \"mark\";"),
        ("classic", "", "lib/Bitcode/Reader/BitcodeReader.cpp", "not supported in raw format"),
    ] {
        let tree = Tree::new(fixture);
        let original = tree.read_file(path);
        tree.apply_spec(&build_mark_spec(keys));
        tree.write_file(path, original);
        tree.run_tool(&["audit"])
            .assert_status(1)
            .assert_stdout_contains(&format!("{path}:"))
            .assert_stdout_contains(missing_entry);
    }
}

#[test]
fn duplicate_bitcode_number_is_an_error() {
    let tree = Tree::new_modern();
    tree.replace_in_file(BITCODES_HEADER, "COLD = 36", "COLD = 7");
    let report: serde_json::Value =
        serde_json::from_str(&tree.run_tool(&["audit", "--json", "cold"]).assert_status(1).stdout).unwrap();
    let finding = report["findings"].as_array().unwrap().last().unwrap();
    assert_eq!(finding["message"], "Cold shares the bitcode number 7 with ATTR_KIND_NAKED");
    assert_eq!(
        (&finding["level"], &finding["file"], &finding["line"]),
        (&"error".into(), &BITCODES_HEADER.into(), &7.into())
    );
}

#[test]
fn any_name_of_an_attribute_shows_all_its_sites() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_mark_spec("name = 'Marked'\nir.name = 'in_ir'"));
    let sites = tree
        .run_tool(&["audit", "Marked"])
        .assert_success()
        .assert_stdout_contains(&format!("{BITCODE_WRITER}:23: Marked [bitcode_writer]"))
        .assert_stdout_contains("attr-marked.ll:1")
        .stdout;
    for name in ["mark", "__mark__", "in_ir"] {
        assert_eq!(tree.run_tool(&["audit", name]).assert_success().stdout, sites);
    }
    tree.run_tool(&["audit", "nakd"]).assert_status(1).assert_stderr_contains("did you mean");
}

#[test]
fn uses_outside_rule_files_are_listed_once() {
    let tree = Tree::new_modern();
    tree.apply_spec(&build_mark_spec(""));
    let path = "llvm/lib/Target/Own/Frames.cpp";
    tree.write_file(path, "// Attribute::Mark\nbool f() { return has(Attribute::Mark) || has(Attribute::Mark); }\n");
    let stdout = tree.run_tool(&["audit", "mark"]).assert_success().stdout;
    let find_lines = |file| Vec::from_iter(stdout.lines().filter(|line| line.starts_with(file)));
    assert_eq!(find_lines(path).len(), 1, "{stdout}");
    assert!(find_lines(path)[0].starts_with(&format!("{path}:2: Mark [use] bool f()")));
    assert_eq!(find_lines(BITCODE_WRITER).len(), 1, "{stdout}");
}

#[test]
fn uses_of_a_string_attribute_set_by_codegen_are_listed() {
    let tree = Tree::new_modern();
    tree.write_file(
        "clang/lib/CodeGen/Targets/Own.cpp",
        "void set(const Decl *D, llvm::Function *F) {\n  if (!D->hasAttr<HotAttr>() && F)\n    F->addFnAttr(\"un-related\");\n  \
         const auto *A = D->getAttr<HotAttr>();\n  if (!A)\n    return;\n  F->addFnAttr(\"no-save\");\n  F->addFnAttr(\"fast\");\n}\n",
    );
    let path = "llvm/lib/Target/Own/Frames.cpp";
    tree.write_file(
        path,
        "bool a = is(\"no-save\");\nbool b = F.hasFnAttribute(\"fast\");\nbool c = is(\"fast\") || is(\"un-related\");\n",
    );
    let stdout = tree.run_tool(&["audit", "hot"]).assert_success().stdout;
    let lines = stdout.lines().filter_map(|line| line.strip_prefix(path));
    assert_eq!(Vec::from_iter(lines.map(|suffix| &suffix[1..2])), ["1", "2"], "{stdout}");
}

#[test]
fn audit_fails_if_an_anchor_is_missing() {
    let tree = Tree::new_modern();
    tree.replace_in_file(BITCODE_READER, "Attribute::AttrKind getAttrFromCode", "Attribute::AttrKind decode");
    tree.run_tool(&["audit"]).assert_status(1).assert_stderr_contains("getAttrFromCode");
}
