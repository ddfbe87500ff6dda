//! The checkout-wide settings in `anchors/project.toml`.
//!
//! It names programs that `verify` runs, so a fork's rules cannot override it.

use serde::Deserialize;
use std::{collections::BTreeMap, sync::LazyLock};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    /// The subprojects, in dependency order.
    pub part: Vec<Part>,
    /// For each supported checkout layout, the directory of each subproject.
    pub layouts: Vec<BTreeMap<String, String>>,
    /// The refs that a patch can be based on.
    pub bases: Vec<String>,
    pub address_spaces: Vec<TargetAddressSpaces>,
    pub upstream: Upstream,
    pub back_ends: BackEnds,
    pub verify: VerifyConfig,
}

/// A range of address spaces that has a meaning on some architectures.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TargetAddressSpaces {
    pub arches: Vec<String>,
    pub first: u32,
    pub last: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackEnds {
    /// The directory that has a subdirectory for each back end.
    pub directory: String,
    /// The subdirectory in which a back end names its architectures.
    pub registration: String,
    /// The methods that implement a calling convention.
    pub convention_functions: Vec<String>,
}

/// Identifies upstream commits.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upstream {
    pub tags: String,
    /// The suffix of the upstream remote's URL.
    pub repository: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// The first component of a rule's path.
    pub name: String,
    pub title: String,
    /// A directory whose existence shows that the subproject is present.
    pub landmark: String,
    /// The help text for a build directory in which the subproject is not enabled.
    pub enable: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerifyConfig {
    /// The program that validates the docs, and the CMake cache variable that may give its path.
    pub docs_program: String,
    pub docs_program_variable: String,
    pub docs_option: String,
    pub docs_include: String,
    pub docs_input: String,
    /// The directories whose subdirectories a build may omit.
    pub optional_components: Vec<String>,
    pub test_runner: String,
    /// The build targets that `test_runner` needs for any test.
    pub runner_targets: Vec<String>,
    /// Environment variables that would change the test selection or the output of `test_runner`.
    pub runner_overrides: Vec<String>,
    /// The targets to build for each tool name in a test's commands.
    pub test_targets: BTreeMap<String, Vec<String>>,
}

pub static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    toml::from_str(include_str!("../../anchors/project.toml")).expect("the built-in project file is valid")
});
