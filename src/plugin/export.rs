//! Writes a CMake project that builds the plugin without llvm-attr.

use super::CMAKE_MODULE;
use super::generated::Generator;
use super::lists::AttributeList;
use super::output::{to_byte_files, update_directory};
use crate::diagnostic::{Error, Result};
use crate::model::Model;
use crate::spec::Specs;
use minijinja::context;
use std::{ffi::OsString, path::Path};

/// Returns the number of changed files in `directory`.
pub fn export_project(specs: &Specs, lists: Vec<AttributeList>, flags: &[OsString], directory: &Path) -> Result<usize> {
    let model = Model::lower_for_plugin(specs, u32::MAX)?;
    let rejections = model.iter_passes().flat_map(|pass| pass.check_copies(|_| false));
    Error::fail_if_any(rejections.map(|rejection| rejection.diagnostic).collect())?;
    let mut generator = Generator::new(&model);
    generator.lists = lists;
    generator.settings.take_only_flags(flags)?;
    let move_below = |prefix: &'static str| move |(path, text)| (format!("{prefix}/{path}"), text);

    let mut files = vec![("CMakeLists.txt".into(), include_str!("cmake/CMakeLists.txt").into())];
    files.extend(generator.list_plugin_sources()?.into_iter().map(move_below("plugin")));
    files.extend(generator.render_pass_headers()?.into_iter().map(move_below("include")));
    let plugin_files = generator.render_plugin_files(context! { is_dependency => true })?;
    let cmake_module = (CMAKE_MODULE.0.into(), CMAKE_MODULE.1.into());
    files.extend(plugin_files.into_iter().chain([cmake_module]).map(move_below("output")));

    let (mut pass_files, mut entries) = (Vec::new(), Vec::new());
    for (pass, view) in generator.list_passes() {
        pass_files.push((format!("{}.cpp", pass.name), generator.render("pass/source.cpp", view)?));
        pass_files.extend(pass.list_copied_files().into_iter().map(|file| (file.path, file.text.into())));
        entries.push(generator.render("pass/files.cmake", view)?);
    }
    let variables = context! { entries, min_clang_version => model.get_min_clang_version() };
    pass_files.push(("CMakeLists.txt".into(), generator.render_for_passes("plugin/passes.cmake", variables)?));
    pass_files.push(("Registry.cpp".into(), generator.render_for_passes("plugin/Registry.cpp", context! {})?));
    files.extend(pass_files.into_iter().map(move_below("passes")));
    update_directory(directory, &Vec::from_iter(to_byte_files(files)))
}
