//! The text files that depend on the specs, and on no toolchain.

use super::header::render_attributes_header;
use super::lists::AttributeList;
use super::model::serialize_model;
use super::options::OptionSettings;
use crate::diagnostic::Result;
use crate::model::{Attribute, Entry, Model, Pass, TreeFacts};
use crate::spec::Stage;
use crate::template::{Templates, view};
use include_dir::{Dir, include_dir};
use minijinja::{Value, context, value::Serde};
use rayon::prelude::*;

static PLUGIN_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/plugin/cpp");
const UTILS_DIRECTORY: &str = "llvm/Transforms/Utils";
/// The one header of `PLUGIN_SOURCES` that a pass includes.
pub const REQUIRED_PASS_HEADER: &str = "RequiredPass.h";

/// Pairs of a relative path and a text.
pub type TextFiles = Vec<(String, String)>;

pub struct Generator<'a> {
    pub model: &'a Model,
    /// The lists that the plugin directory has copies of.
    pub lists: Vec<AttributeList>,
    pub settings: OptionSettings<'a>,
    templates: Templates,
    /// The view of each entry of `model`.
    views: Vec<Value>,
}

impl<'a> Generator<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (facts, mut views) = (TreeFacts::default(), Vec::new());
        for entry in &model.entries {
            views.push(view::create_view(entry, model, &views, facts));
        }
        Self {
            model,
            lists: Vec::new(),
            settings: OptionSettings::from_defaults(model),
            templates: Templates::load_built_in(),
            views,
        }
    }

    pub fn list_passes(&self) -> Vec<(&'a Pass, &Value)> {
        let entries = self.model.entries.iter().zip(&self.views);
        entries.filter_map(|(entry, view)| Some((entry.as_pass()?, view))).collect()
    }

    pub fn has_stage(&self, stage: Stage) -> bool {
        self.model.iter_passes().any(|pass| pass.stage == stage)
    }

    pub fn render(&self, template: &str, variables: &Value) -> Result<String> {
        self.templates.render_template(template, variables)
    }

    /// Renders a template that has the list `passes` and `variables` in scope.
    pub fn render_for_passes(&self, template: &str, variables: Value) -> Result<String> {
        let passes = Value::from_iter(self.list_passes().into_iter().map(|(_, view)| view.clone()));
        self.render(template, &context! { passes, ..variables })
    }

    /// The sources of the plugin, which are the same for all specs.
    pub fn list_plugin_sources(&self) -> Result<TextFiles> {
        let to_text_file = |file: &include_dir::File| {
            (file.path().display().to_string(), String::from_utf8_lossy(file.contents()).into_owned())
        };
        let templates = [
            (format!("{UTILS_DIRECTORY}/Marks.h"), "pass/Marks.h"),
            ("MarkReaders.h".into(), "plugin/MarkReaders.h"),
            ("Shared.h".into(), "plugin/Shared.h"),
        ];
        let headers = templates.into_iter().map(|(path, template)| Ok((path, self.render(template, &context! {})?)));
        PLUGIN_SOURCES.files().map(to_text_file).map(Ok).chain(headers).collect()
    }

    /// The header of each pass, and the accessors that they share.
    pub fn render_pass_headers(&self) -> Result<TextFiles> {
        let render_accessor = |(entry, view): (&Entry, _)| match entry {
            Entry::Attribute(attribute) => {
                self.model.is_read_by_pass(attribute).then(|| self.render("pass/accessor.h", view))
            }
            Entry::Option(_) => Some(self.render("pass/option_accessor.h", view)),
            Entry::AddressSpace(_) => Some(self.render("pass/address_space_accessor.h", view)),
            Entry::Amendment(_) | Entry::CallingConvention(_) | Entry::Pass(_) => None,
        };
        let accessors =
            self.model.entries.iter().zip(&self.views).filter_map(render_accessor).collect::<Result<Vec<_>>>()?;
        let accessors_header = self.render("plugin/MarkAccessors.h", &context! { accessors })?;
        let render_header =
            |(pass, view): (&Pass, &Value)| Ok((get_header_path(pass), self.render("pass/header.h", view)?));
        let headers = self.list_passes().into_par_iter().map(render_header);
        headers.chain([Ok((format!("{UTILS_DIRECTORY}/MarkAccessors.h"), accessors_header))]).collect()
    }

    /// Every header that a pass can include and that LLVM does not install, below `include/`.
    pub fn render_include_directory(&self) -> Result<TextFiles> {
        let mut headers = self.list_plugin_sources()?;
        headers.retain(|(path, _)| path == REQUIRED_PASS_HEADER || path.starts_with(UTILS_DIRECTORY));
        headers.extend(self.render_pass_headers()?);
        Ok(headers.into_iter().map(|(path, text)| (format!("include/{path}"), text)).collect())
    }

    /// The text files beside passes.so. `config_variables` are those of the template clang.cfg.
    pub fn render_plugin_files(&self, config_variables: Value) -> Result<TextFiles> {
        let lists =
            self.lists.iter().zip(1..).map(|(list, number)| (format!("lib/list-{number}.txt"), list.text.clone()));
        let list_paths = Vec::from_iter(lists.clone().map(|(path, _)| path));
        let type_attributes = self.model.entries.iter().filter_map(Entry::as_type_attribute);
        let keywords = self.model.iter_attributes().chain(type_attributes).filter_map(Attribute::get_keyword_macro);
        let macros = Value::from(Serde(Vec::from_iter(keywords.chain(self.settings.list_macros()))));
        let config_variables =
            context! { has_link_pass => self.has_stage(Stage::Link), list_paths, macros, ..config_variables };
        Ok(Vec::from_iter(lists.chain([
            ("lib/model.json".into(), serialize_model(self.model, &self.settings)),
            ("attributes.h".into(), render_attributes_header(self.model, &self.templates)?),
            ("lld.cfg".into(), self.render("plugin/lld.cfg", &context! {})?),
            ("clang.cfg".into(), self.render("plugin/clang.cfg", &config_variables)?),
        ])))
    }
}

pub fn get_header_path(pass: &Pass) -> String {
    format!("llvm/{}/{}.h", pass.stage.get_source_directory(), pass.name)
}
