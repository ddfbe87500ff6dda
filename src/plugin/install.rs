//! Writes the directory of `build`: the plugin, and what build systems and editors need beside it.

use super::cache::format_hex;
use super::editor::render_editor_files;
use super::output::{to_byte_files, update_directory};
use super::{CMAKE_MODULE, LOADER_NAME, Plugin};
use crate::diagnostic::{Context, Result};
use crate::spec::Stage;
use minijinja::context;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

impl Plugin<'_> {
    /// Returns the number of changed files in `directory`.
    pub fn install(&self, directory: &Path, spec_paths: &[PathBuf]) -> Result<usize> {
        let resolve_directory = || fs::create_dir_all(directory).and_then(|()| directory.canonicalize());
        let real_directory = resolve_directory().with_context(format_args!("create {}", directory.display()))?;
        let mut text_files = render_editor_files(self.generator, self.toolchain, &real_directory)?;
        text_files.push((CMAKE_MODULE.0.into(), CMAKE_MODULE.1.into()));
        text_files
            .push(("lib/origin.json".into(), format!("{:#}\n", self.describe_origin(&real_directory, spec_paths)?)));
        let config_variables = context! { build_id => &self.id, is_dependency => true };
        text_files.extend(self.generator.render_plugin_files(config_variables)?);

        // passes.so changes with everything else and is written last, so a build can depend on it.
        let loader = self.compiler.link_loader(&self.artifacts.loader, &format!("passes-{}.so", self.id))?;
        let mut files = Vec::from_iter(to_byte_files(text_files));
        for (name, path) in self.artifacts.list_libraries().into_iter().chain([(LOADER_NAME, &loader)]) {
            files.push((name.into(), fs::read(path).with_context(format_args!("read {}", path.display()))?));
        }
        update_directory(directory, &files)
    }

    /// Returns what llvm-attr.cmake needs to run `build` again.
    fn describe_origin(&self, directory: &Path, spec_paths: &[PathBuf]) -> Result<Value> {
        let describe_file = |path: &Path| {
            let digest = format_hex(&Sha256::digest(fs::read(path)?));
            let relative_path = make_relative_path(path, directory);
            Ok(
                json!({ "path": path.to_string_lossy(), "relative_path": relative_path.to_string_lossy(), "sha256": digest }),
            )
        };
        // A spec that was read from a pipe cannot be read again.
        let spec_paths =
            spec_paths.iter().map(std::path::absolute).filter(|path| !path.as_ref().is_ok_and(|path| !path.is_file()));
        let specs = spec_paths.map(|path| describe_file(&path?)).collect::<std::io::Result<Vec<_>>>();
        let pass_files = self.generator.model.iter_passes().flat_map(|pass| &pass.files.files);
        let pass_paths = BTreeSet::from_iter(pass_files.map(|file| file.path.as_path()));
        let sources = pass_paths.into_iter().map(describe_file).collect::<std::io::Result<Vec<_>>>();
        let lists =
            self.generator.lists.iter().map(|list| describe_file(&list.path)).collect::<std::io::Result<Vec<_>>>();
        Ok(json!({
            "program": env::current_exe().unwrap_or_default().to_string_lossy(),
            "clang": self.toolchain.program.to_string_lossy(),
            "has_link_pass": self.generator.has_stage(Stage::Link),
            "flags": self.generator.settings.list_arguments().join(";"),
            "specs": specs.with_context("read the specs")?,
            "lists": lists.with_context("read the lists")?,
            "sources": sources.with_context("read the passes")?,
        }))
    }
}

/// Both paths are absolute.
fn make_relative_path(path: &Path, base_directory: &Path) -> PathBuf {
    let common_count =
        path.components().zip(base_directory.components()).take_while(|(left, right)| left == right).count();
    let parents = base_directory.components().skip(common_count).map(|_| Component::ParentDir);
    parents.chain(path.components().skip(common_count)).collect()
}
