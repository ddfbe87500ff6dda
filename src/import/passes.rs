//! Imports the passes that llvm-attr generated.

use super::draft::{ItemKind, SourceSpan, UnimportedItem};
use super::idioms::capture_all;
use super::{Entry, Reader};
use crate::document::Document;
use crate::facts::RuleId;
use crate::model::{IrKind, Model, Purpose, remove_duplicates};
use crate::rules::EntryKind;
use crate::spec::{self, SourcePaths, Specs, Stage};
use crate::template::RuleContexts;
use crate::text::{Language, Pattern, Similarity, compare_entries};
use crate::tree::{File, is_safe_relative_path};

pub struct ImportedPass {
    /// `reads` is always explicit here, even if it equals the default.
    pub spec: spec::Pass,
    /// Whether the header shows that the spec had the key `reads`.
    has_explicit_reads: bool,
    /// The generated files that mention the attributes.
    generated_files: Vec<File>,
    /// The main file is first.
    user_files: Vec<UserFile>,
}

struct UserFile {
    file: File,
    /// The path relative to the spec.
    path: String,
    bytes: Vec<u8>,
    is_source: bool,
}

impl ImportedPass {
    pub fn iter_files(&self) -> impl Iterator<Item = &File> {
        self.generated_files.iter().chain(self.user_files.iter().map(|user_file| &user_file.file))
    }

    /// The spec that generates the pass's entries, without the user's files.
    pub fn format_skeleton_spec(&self) -> String {
        let reads = self.spec.reads.clone().filter(|_| self.has_explicit_reads);
        spec::Pass { reads, compile_options: Vec::new(), link_options: Vec::new(), ..self.spec.clone() }.to_string()
    }

    /// `model` contains the models of the `attributes` that have a spec.
    pub fn into_entry(
        mut self,
        reader: &Reader,
        model: &Model,
        attributes: &[Entry],
        edits: Vec<UnimportedItem>,
    ) -> Entry {
        let read_names = self.spec.reads.clone().unwrap_or_default();
        let read_entries = attributes.iter().filter(|entry| read_names.contains(&entry.name));
        let specs = String::from_iter(read_entries.flat_map(|entry| entry.spec.as_deref()));
        if self.user_files.len() == 1 && reader.is_skeleton(&self, &specs) == Some(true) {
            self.user_files.clear();
        }
        let ir_attributes =
            model.iter_attributes().filter(|attribute| attribute.origin.is_some() && attribute.ir.kind != IrKind::None);
        if !self.has_explicit_reads && ir_attributes.map(|attribute| &attribute.name).eq(&read_names) {
            self.spec.reads = None;
        }
        self.spec.source = match &self.user_files[..] {
            [] => None,
            [main_file] => Some(SourcePaths::One(main_file.path.clone())),
            files => {
                let is_listed = |file: &&UserFile| file.is_source || spec::is_header(&file.path);
                Some(SourcePaths::Many(files.iter().filter(is_listed).map(|file| file.path.clone()).collect()))
            }
        };
        let build_copy_note = |UserFile { file, path, .. }: &UserFile| {
            SourceSpan::new(file, 0..0)
                .to_unimported(format!("copy this file to {path} next to the spec (-o does this automatically)"))
                .with_kind(ItemKind::Code)
        };
        let unimported = self.user_files.iter().map(build_copy_note).chain(edits).collect();
        Entry {
            files: self.user_files.into_iter().map(|file| (file.path, file.bytes)).collect(),
            ..Entry::new(&self.spec.name, Some(self.spec.to_string()), unimported)
        }
    }
}

/// Returns capture group 1 of each match of `pattern` in `text`.
fn find_all(pattern: &str, text: &str) -> Vec<String> {
    let pattern = Pattern::from(pattern);
    let matches = pattern.get_regex().captures_iter(text.as_bytes());
    matches.map(|captures| String::from_utf8_lossy(&captures[1]).into()).collect()
}

/// `cmake_entry` is the text that the template pass/files.cmake generates for `class`.
fn read_compile_options(cmake_entry: &str, class: &str) -> Vec<String> {
    let copy_directory = format!("${{CMAKE_CURRENT_SOURCE_DIR}}/{class}");
    let list = find_all(r#"COMPILE_OPTIONS "((?:\\.|[^"\\])*)""#, cmake_entry).join(";");
    let list = list.replace(&format!("{copy_directory}/"), "").replace(&copy_directory, ".");
    let unescaped_list = Vec::from_iter(list.split(r"\\").map(|part| part.replace('\\', ""))).join(r"\");
    unescaped_list.split_terminator(';').map(String::from).collect()
}

impl Reader<'_> {
    pub fn read_passes(&self) -> Vec<ImportedPass> {
        let entries = EntryKind::Pass.list_index_sites().iter().filter_map(|site| self.get_list(site));
        let entries = entries.flat_map(|(file, list)| {
            Vec::from_iter(
                list.entries
                    .iter()
                    .map(|entry| (entry.key.clone(), SourceSpan::new(&file, entry.span.clone()).get_text())),
            )
        });
        entries.filter_map(|(class, entry)| self.read_pass(&class, &entry)).collect()
    }

    fn read_pass(&self, class: &str, entry: &str) -> Option<ImportedPass> {
        let stage = match entry {
            _ if entry.contains("PipelineStart") => Stage::Start,
            _ if entry.contains("OptimizerLast") => Stage::End,
            _ if entry.contains("FullLinkTime") => Stage::Link,
            _ => Stage::Machine,
        };
        let directory = stage.get_source_directory();
        let read_file = |path: String| self.engine.tree.get_file(&path, None).ok().flatten();
        let header = read_file(format!("llvm/include/llvm/{directory}/{class}.h"))?;
        let code = SourceSpan::new(&header, header.source.get_full_span()).get_normalized_code();
        let name = capture_all(r#"emitMarkRemark("$$x""#, &code).pop()?;
        let header_text = header.source.extract_text(&header.source.get_full_span());
        // In format 2, the header of a pass defines the accessors.
        let mut reads = [r"^using marks::get(\w+);", r"^struct (\w+)Mark : Mark"]
            .map(|pattern| find_all(pattern, &header_text))
            .concat();
        if header_text.contains("using namespace marks;") {
            reads.extend(self.engine.get_list(RuleId::MarkAccessor).iter_keys().map(String::from));
        }
        let cmake_site = if stage == Stage::Machine { RuleId::MachinePassCmakeFiles } else { RuleId::PassCmakeFiles };
        let cmake_entry = self.engine.get_list(cmake_site).get_entry_text(class).unwrap_or_default();
        let link_options = find_all(r"^target_link_libraries\(\w+ PRIVATE ([^)]*)\)", &cmake_entry).join(" ");

        let main_file = read_file(format!("llvm/lib/{directory}/{class}.cpp"))?;
        let redirected_include = Pattern::from(format!(r#"(#[ \t]*include[ \t]*"){class}/"#));
        let bytes = redirected_include.get_regex().replace_all(main_file.source.get_file_bytes(), b"$1").into();
        let mut user_files = vec![UserFile { file: main_file, path: format!("{name}.cpp"), bytes, is_source: true }];
        for copy_path in remove_duplicates(self.engine.get_list(cmake_site).get_field_values("files", class)) {
            let file = read_file(format!("llvm/lib/{directory}/{copy_path}"))?;
            user_files.push(UserFile {
                path: copy_path.strip_prefix(&format!("{class}/")).filter(|path| is_safe_relative_path(path))?.into(),
                bytes: file.source.get_file_bytes().into(),
                is_source: spec::is_source(&copy_path) && !cmake_entry.contains(&format!("SOURCE \"{copy_path}\"")),
                file,
            });
        }
        let accessor_file = self.engine.rules.find_list(RuleId::MarkAccessor.as_ref())?.target.paths[0].clone();
        Some(ImportedPass {
            spec: spec::Pass {
                name,
                reads: Some(reads),
                stage,
                source: None,
                compile_options: read_compile_options(&cmake_entry, class),
                link_options: link_options.split_whitespace().map(String::from).collect(),
            },
            has_explicit_reads: header_text.contains("using marks::"),
            generated_files: [header].into_iter().chain(read_file(accessor_file)).collect(),
            user_files,
        })
    }

    /// `attribute_specs` is the TOML of the attributes that `pass` reads.
    fn is_skeleton(&self, pass: &ImportedPass, attribute_specs: &str) -> Option<bool> {
        let mut specs = Specs::default();
        specs.add_document(&Document::new("the spec", &format!("{attribute_specs}\n{}", pass.spec))).ok()?;
        let contexts =
            RuleContexts::new(self.engine, &Model::lower_specs(&specs, self.engine.get_facts(), Purpose::Apply).0);
        let rule = self.engine.rules.new_files.iter().find(|rule| rule.id == RuleId::PassSource.as_ref())?;
        let skeleton = contexts.get_by_kind(EntryKind::Pass)[0].render_text(rule.get_text_source()).ok()?;
        let main_source = &pass.user_files[0].file.source;
        let actual_text = main_source.extract_text(&main_source.get_full_span());
        Some(compare_entries(&skeleton, &actual_text, Language::Cpp) == Similarity::Same)
    }
}
