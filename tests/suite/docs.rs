//! Runs the examples in the README and docs/ verbatim.

use crate::support::*;
use llvm_attr::template::view;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use schemars::{Schema, schema_for};

/// Each fenced block's info string and text.
fn list_code_blocks(page: &str) -> Vec<(String, String)> {
    let markdown = std::fs::read_to_string(get_project_path(page)).unwrap();
    let events: Vec<_> = Parser::new(&markdown).collect();
    let parse_block = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), Event::Text(text)] => {
            Some((info.to_string(), text.to_string()))
        }
        _ => None,
    };
    events.windows(2).filter_map(parse_block).collect()
}

/// Processes the code blocks of `page` in order in one tree, and returns the number of scripts run.
/// The info string selects the action: `LANGUAGE FILE` is written, `sh` is run, and `diff` and
/// `text` must occur in the last output. `sh clang` is run only if `uses_clang`.
fn run_page_examples(page: &str, uses_clang: bool) -> usize {
    let uses_demo_tree = page == "docs/walkthrough.md";
    let tree = if uses_demo_tree { Tree::empty() } else { Tree::new_repository() };
    if uses_demo_tree {
        tree.run_tool(&["demo", "."]).assert_success();
        std::fs::remove_file(tree.root.join("llvm-attr.toml")).unwrap();
    }
    if page == "docs/fork.md" {
        tree.run_git(&["tag", "next"]);
        tree.run_git(&["switch", "--create", "acme"]);
        tree.write_file(
            ATTR_TD,
            tree.read_file(ATTR_TD) + "def Isr : InheritableAttr { let Spellings = [GNU<\"isr\">]; }\n",
        );
        tree.commit_all("Add isr");
    }
    // The guide's project is outside the tree.
    let directory = if page == "docs/guide.md" { tree.get_home_path("project") } else { tree.root.clone() };
    std::fs::create_dir_all(&directory).unwrap();
    tree.write_file(".git/info/exclude", "/build\n/llvm-attr.toml\n");
    std::os::unix::fs::symlink(&tree.root, tree.get_home_path("llvm-project")).unwrap();
    let tool_directory = std::path::Path::new(env!("CARGO_BIN_EXE_llvm-attr")).parent().unwrap();
    let mut search_path = vec![tool_directory.to_owned()];
    search_path.extend(uses_clang.then(get_llvm_tool_directory));
    search_path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    let search_path = std::env::join_paths(search_path).unwrap();
    let (mut output, mut script_count) = (Some(String::new()), 0);
    for (info, text) in list_code_blocks(page) {
        match info.split(' ').collect::<Vec<_>>()[..] {
            ["toml", "spec"] => drop(Tree::new_modern().apply_spec(&text)),
            ["toml" | "cpp" | "c" | "llvm" | "cmake" | "make" | "ini", file] => write_file(&directory.join(file), text),
            ["sh", "clang"] if !uses_clang => output = None,
            ["sh"] | ["sh", "clang"] => {
                let mut shell = tree.build_command("sh");
                shell
                    .current_dir(&directory)
                    .env("PATH", &search_path)
                    .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
                let shell_output = CommandOutput::from_command(shell.args(["-ec", &text])).assert_success();
                (output, script_count) = (Some(shell_output.stdout + &shell_output.stderr), script_count + 1);
            }
            ["diff" | "text"] if let Some(output) = &output => {
                text.lines().for_each(|line| assert!(output.contains(line), "{page}: no `{line}` in:\n{output}"))
            }
            ["toml"] => {
                panic!("{page}: add a file name to this `toml` block's info string, so that it is tested:\n{text}")
            }
            _ => {}
        }
    }
    script_count
}

fn list_pages() -> impl Iterator<Item = String> {
    let pages = list_relative_paths(&get_project_path("docs")).into_iter();
    pages.map(|page| format!("docs/{page}")).chain(["README.md".into()])
}

#[test]
fn every_page_works_as_written() {
    assert!(list_pages().map(|page| run_page_examples(&page, false)).sum::<usize>() > 5);
}

#[test]
#[cfg_attr(not(installed_clang), ignore = "set LLVM_ATTR_TRY")]
fn every_example_that_needs_clang_works_as_written() {
    let pages = list_pages().filter(|page| list_code_blocks(page).iter().any(|(info, _)| info == "sh clang"));
    assert!(pages.map(|page| run_page_examples(&page, true)).sum::<usize>() > 0);
}

#[test]
fn the_reference_has_every_key_of_the_schema() {
    let schema: serde_json::Value =
        serde_json::from_str(&Tree::empty().run_tool(&["schema"]).assert_success().stdout).unwrap();
    let reference = std::fs::read_to_string(get_project_path("docs/spec.md")).unwrap();
    for table in [
        "Attribute",
        "Argument",
        "Ir",
        "Subset",
        "OwnCode",
        "Diagnostic",
        "Amend",
        "CompilerOption",
        "CallingConvention",
        "RegisterLists",
        "AddressSpace",
        "Pass",
    ] {
        for key in schema["$defs"][table]["properties"].as_object().unwrap().keys() {
            assert!(reference.contains(&format!("`{key}`")), "{key}");
        }
    }
}

#[test]
fn each_command_has_an_example_and_completions() {
    let tree = Tree::empty();
    let completions = tree.run_tool(&["completions", "bash"]).assert_success().stdout;
    for command in [
        "new",
        "try",
        "build",
        "export",
        "header",
        "apply",
        "remove",
        "patch",
        "audit",
        "import",
        "port",
        "anchors",
        "verify",
        "demo",
        "completions",
        "schema",
    ] {
        tree.run_tool(&[command, "--help"])
            .assert_success()
            .assert_stdout_contains(&format!("Example:\n  llvm-attr {command}"));
        assert!(completions.contains(command));
    }
}

/// Renders the documented fields of `schema` as a table, and lists the others as spec keys.
fn render_field_table(title: &str, schema: &serde_json::Value) -> String {
    let fields = schema["properties"].as_object().unwrap();
    let (mut keys, mut rows) = (Vec::new(), String::new());
    for (name, field) in fields {
        match field["description"].as_str() {
            Some(description) => rows += &format!("| `{name}` | {description} |\n"),
            None => keys.push(format!("`{name}`")),
        }
    }
    let keys = match keys.join(", ") {
        empty_text if empty_text.is_empty() => empty_text,
        keys => textwrap::fill(&format!("The spec's {keys}, and:"), 120) + "\n\n",
    };
    format!("\n### {title}\n\n{keys}| Name | Meaning |\n|---|---|\n{rows}")
}

#[test]
fn documented_rule_variables_match_the_view_types() {
    let [attribute, amendment, option, type_attribute, convention, address_space, pass, model] = [
        schema_for!(view::Attribute),
        schema_for!(view::Amendment),
        schema_for!(view::CompilerOption),
        schema_for!(view::TypeAttribute),
        schema_for!(view::CallingConvention),
        schema_for!(view::AddressSpace),
        schema_for!(view::Pass),
        schema_for!(view::Run),
    ]
    .map(Schema::to_value);
    let omit_shared_fields = |mut schema: serde_json::Value| {
        schema["properties"].as_object_mut().unwrap().retain(|name, _| type_attribute["properties"][name].is_null());
        schema
    };
    let page = std::fs::read_to_string(get_project_path("docs/rules.md")).unwrap();
    let sections = [
        page[..page.find("\n### An attribute").unwrap()].into(),
        render_field_table("An attribute", &attribute),
        render_field_table("Each of its `args`", &attribute["$defs"]["Argument"]),
        render_field_table("Its `sample`", &attribute["$defs"]["Sample"]),
        render_field_table("An amendment", &amendment),
        render_field_table("An option", &option),
        render_field_table("A type attribute", &type_attribute),
        render_field_table("A calling convention also has", &omit_shared_fields(convention)),
        render_field_table("An address space also has", &omit_shared_fields(address_space)),
        render_field_table("A pass", &pass),
        render_field_table("The run", &model),
    ];
    assert_snapshot(&sections.concat(), "docs/rules.md");
}
