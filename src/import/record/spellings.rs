//! Converts a record's spellings to the fewest spec keys that produce exactly those spellings.

use super::{Definition, Records};
use crate::import::draft::Draft;
use crate::model::{
    Dialect, ExplicitForm, Spelling, SpellingSyntax, is_built_in_pragma, is_keyword, normalize_spelling,
    remove_duplicates,
};
use crate::spec::Syntax;
use crate::text::tablegen::Value;

const SPELLING_CLASSES: [&str; 9] = ["GNU", "GCC", "Clang", "ClangGCC", "Declspec", "CXX11", "C2x", "C23", "Spelling"];

/// Returns the supported spellings, and the names of the unsupported ones.
pub fn list_spellings(definition: &Definition, records: &Records) -> (Vec<ExplicitForm>, Vec<String>) {
    let (mut forms, mut unsupported) = (Vec::<ExplicitForm>::new(), Vec::new());
    let has_c_syntax = records.has_class("C2x") || records.has_class("C23");
    for value in definition.get_value("Spellings").as_items() {
        let Some(parsed_forms) = parse_spelling(value, records, has_c_syntax) else {
            let instance = records.resolve_instance(value, |_| true);
            let names = instance.iter().flat_map(|call| call.iter_values().filter_map(Value::as_text));
            unsupported.push(Vec::from_iter(names).join(" "));
            continue;
        };
        for form in parsed_forms {
            match forms.iter_mut().find(|existing_form| existing_form.spelling == form.spelling) {
                Some(existing_form) if existing_form.only_in != form.only_in => existing_form.only_in = None,
                Some(_) => {}
                None => forms.push(form),
            }
        }
    }
    (forms, unsupported)
}

fn parse_spelling(value: &Value, records: &Records, has_c_syntax: bool) -> Option<Vec<ExplicitForm>> {
    let call = records.resolve_instance(value, |class| SPELLING_CLASSES.contains(&class))?;
    let texts = Vec::from_iter(call.iter_values().filter_map(Value::as_text));
    let expand_syntaxes = |syntaxes: &[Syntax], name| {
        Vec::from_iter(syntaxes.iter().flat_map(|syntax| Spelling::expand_syntax(*syntax, name)))
    };
    let is_cxx_only = call.arguments.iter().enumerate().any(|(index, (name, value))| {
        name.as_ref().map_or(index == 1, |name| name == "allowInC") && value.as_integer() == Some(0)
    });
    let (spellings, dialect) = match (&*call.class, &texts[..]) {
        ("CXX11", [namespace, name]) => {
            (vec![SpellingSyntax::Brackets((*namespace).into()).with_name(name)], Some(Dialect::Cxx))
        }
        ("C2x" | "C23", [namespace, name]) => {
            (vec![SpellingSyntax::Brackets((*namespace).into()).with_name(name)], Some(Dialect::C))
        }
        ("GNU", [name]) => (expand_syntaxes(&[Syntax::Gnu], name), None),
        ("Declspec", [name]) => (expand_syntaxes(&[Syntax::Declspec], name), None),
        ("GCC", [name]) => (expand_syntaxes(&[Syntax::Gcc], name), is_cxx_only.then_some(Dialect::Cxx)),
        ("Clang", [name]) => (expand_syntaxes(&[Syntax::Clang], name), is_cxx_only.then_some(Dialect::Cxx)),
        ("ClangGCC", [name]) => {
            (expand_syntaxes(&[Syntax::Clang, Syntax::Gcc], name), is_cxx_only.then_some(Dialect::Cxx))
        }
        _ => return None,
    };
    // If the tree has no `[[...]]` syntax for C, only the `clang` and `gnu` namespaces can apply to
    // both languages.
    let build_form = |spelling: Spelling| ExplicitForm {
        only_in: dialect.filter(|_| match &spelling.syntax {
            SpellingSyntax::Brackets(namespace) => has_c_syntax || namespace != "clang" && namespace != "gnu",
            SpellingSyntax::Gnu | SpellingSyntax::Declspec | SpellingSyntax::Other => false,
        }),
        spelling,
    };
    Some(spellings.into_iter().map(build_form).collect())
}

/// Lists the values of `syntax` for which `forms` contains every spelling of `name`.
pub fn list_syntaxes(name: &str, forms: &[ExplicitForm]) -> Vec<Syntax> {
    let has_spelling = |spelling: Spelling| forms.contains(&ExplicitForm { spelling, only_in: None });
    let mut syntaxes = vec![Syntax::Clang, Syntax::Gcc, Syntax::Gnu, Syntax::Declspec];
    syntaxes.retain(|syntax| Spelling::expand_syntax(*syntax, name).into_iter().all(has_spelling));
    let has_brackets = syntaxes.contains(&Syntax::Clang) || syntaxes.contains(&Syntax::Gcc);
    syntaxes.retain(|syntax| *syntax != Syntax::Gnu || !has_brackets);
    syntaxes
}

impl Draft {
    /// `forms` must not be empty.
    pub fn set_spelling_keys(&mut self, mut forms: Vec<ExplicitForm>) {
        let mut names = remove_duplicates(forms.iter().map(|form| form.spelling.name.clone()));
        let first_name = normalize_spelling(&names[0]).to_owned();
        names.retain(|name| normalize_spelling(name) == name);
        let primary_name = names.iter().find(|name| !list_syntaxes(name, &forms).is_empty());
        let primary_name = primary_name.cloned().unwrap_or(first_name);
        let syntax = list_syntaxes(&primary_name, &forms);
        let mut spelling_syntaxes = Vec::from_iter(
            syntax
                .iter()
                .flat_map(|syntax_kind| Spelling::expand_syntax(*syntax_kind, ""))
                .map(|spelling| spelling.syntax),
        );
        let unrestricted_forms =
            forms.iter().filter(|form| form.only_in.is_none() && form.spelling.name == primary_name);
        let namespace = (unrestricted_forms.filter(|form| !spelling_syntaxes.contains(&form.spelling.syntax)))
            .find_map(ExplicitForm::get_namespace)
            .map(String::from);
        spelling_syntaxes.extend(namespace.clone().map(SpellingSyntax::Brackets));
        let build_forms = |name: &str| {
            let spellings = spelling_syntaxes.iter().map(|spelling_syntax| spelling_syntax.clone().with_name(name));
            Vec::from_iter(spellings.map(|spelling| ExplicitForm { spelling, only_in: None }))
        };
        names.retain(|name| !spelling_syntaxes.is_empty() && build_forms(name).iter().all(|form| forms.contains(form)));
        // Preserve the order of the spellings. Those in `spec.forms` are generated last.
        let leading_forms = forms.iter().take_while(|form| names.iter().any(|name| build_forms(name).contains(form)));
        let leading_names = Vec::from_iter(leading_forms.map(|form| &form.spelling.name));
        names.retain(|name| *name == primary_name || leading_names.contains(&name));
        forms.retain(|form| !names.iter().any(|name| build_forms(name).contains(form)));
        names.retain(|name| *name != primary_name);
        let spec = &mut self.spec;
        (spec.spelling, spec.aliases, spec.namespace) = (Some(primary_name), names, namespace);
        spec.syntax = Some(syntax).filter(|syntax| *syntax != [Syntax::Clang]);
        spec.forms = forms.iter().map(ExplicitForm::to_string).collect();
    }
}

impl Draft {
    /// Moves the first pragma and the first keyword from `unsupported` to the spec. Both need a GNU form.
    pub fn read_pragma_and_keyword(
        &mut self,
        definition: &Definition,
        records: &Records,
        forms: &mut Vec<ExplicitForm>,
        unsupported: &mut Vec<String>,
    ) {
        let location = definition.get_field_location("Spellings");
        for value in definition.get_value("Spellings").as_items() {
            let Some(call) = records.resolve_instance(value, |class| class == "Pragma" || class.ends_with("Keyword"))
            else {
                continue;
            };
            let text = Vec::from_iter(call.iter_values().filter_map(Value::as_text)).join(" ");
            let (words, is_pragma) = (Vec::from_iter(text.split_whitespace()), call.class == "Pragma");
            let key = if is_pragma { &mut self.spec.pragma } else { &mut self.spec.keyword };
            let is_reserved = |word: &&str| if is_pragma { is_built_in_pragma(word) } else { is_keyword(word) };
            if key.is_some() || words.first().is_none_or(is_reserved) || words.len() > 2 {
                continue;
            }
            *key = Some(words.join(" "));
            unsupported.retain(|spelling| *spelling != text);
            self.unimported.push(location.to_unimported(match is_pragma {
                true => "the spec replaces the fork's pragma handler, which was not read; check the arguments and `pragma_scope`",
                false => "the keyword becomes a macro; delete the fork's token and the code that parses it",
            }));
            if !forms.iter().any(|form| form.spelling.syntax == SpellingSyntax::Gnu) {
                let name =
                    forms.first().map_or(words.join("_").trim_matches('_').into(), |form| form.spelling.name.clone());
                let spelling = SpellingSyntax::Gnu.with_name(&name);
                self.unimported.push(location.to_unimported(format!("the spec also accepts `{spelling}`")));
                forms.insert(0, ExplicitForm { spelling, only_in: None });
            }
        }
    }
}
