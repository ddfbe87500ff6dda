//! A lazily compiled, cached regex. Most runs use few of the rules' patterns, and many rules share
//! a pattern.

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

type RegexCell = Arc<OnceLock<Result<Regex, regex::Error>>>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    source: String,
    compiled: RegexCell,
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.source
    }

    pub fn compile(&self) -> Result<&Regex, &regex::Error> {
        let build_regex = || {
            let mut builder = RegexBuilder::new(&self.source);
            // One pattern may list every attribute in the specs, so the size limit is raised.
            builder.size_limit(256 << 20).unicode(false).multi_line(true).crlf(true).build()
        };
        self.compiled.get_or_init(build_regex).as_ref()
    }

    /// Panics if the pattern is invalid. The patterns of rules are validated at load.
    pub fn get_regex(&self) -> &Regex {
        self.compile().expect("rules are checked at load")
    }
}

impl<T: Into<String>> From<T> for Pattern {
    fn from(source: T) -> Self {
        static CACHE: LazyLock<Mutex<HashMap<String, RegexCell>>> = LazyLock::new(Mutex::default);
        let source = source.into();
        let compiled = CACHE.lock().unwrap().entry(source.clone()).or_default().clone();
        Self { source, compiled }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "/{}/", self.source)
    }
}
