//! Reads the IR side of an attribute: its keyword, bitcode code and optimizer rules.

use super::Definition;
use super::arguments::create_argument;
use crate::facts::RuleId;
use crate::import::Reader;
use crate::import::draft::{Draft, KeyGroup};
use crate::model::{Attribute, BitcodeNumber};
use crate::spec::{ArgumentType, Code, Inlining, Kind, On, Outlining};
use crate::text::tablegen::Value;

impl Definition<'_> {
    /// Returns the superclass that makes this record an attribute.
    pub fn get_attribute_class(&self) -> Option<&str> {
        let mut classes = self.classes.iter().map(|call| &*call.class);
        classes.find(|class| !self.name.is_empty() && class.ends_with("Attr"))
    }

    pub fn get_keyword(&self) -> String {
        self.classes[0].iter_values().find_map(Value::as_text).unwrap_or_default().into()
    }
}

impl Reader<'_> {
    /// Returns the positions where the keyword is valid. Older trees specify them only in the
    /// parser.
    pub fn get_ir_properties(&self, ir_record: &Definition) -> Vec<String> {
        let declared_properties =
            ir_record.classes[0].iter_values().flat_map(Value::as_items).filter_map(Value::as_name);
        let parser_sites = [
            (RuleId::ParserFunction, "FnAttr"),
            (RuleId::ParserParameter, "ParamAttr"),
            (RuleId::ParserReturn, "RetAttr"),
        ];
        let is_parsed = |(site, _): &(RuleId, &str)| {
            let text = self.engine.get_list(site).get_entry_text(&ir_record.get_keyword());
            text.is_some_and(|text| text.contains("B.add"))
        };
        let mut properties =
            Vec::from_iter(declared_properties.filter(|name| name.ends_with("Attr")).map(String::from));
        if properties.is_empty() {
            properties.extend(parser_sites.into_iter().filter(is_parsed).map(|(_, property)| property.into()));
        }
        properties
    }

    /// Fails with the reason if no spec can express the keyword.
    pub fn read_keyword(&self, draft: &mut Draft, ir_record: &Definition) -> Result<(), String> {
        let ir = &mut draft.spec.ir;
        ir.kind = Some(match ir_record.get_attribute_class() {
            Some("EnumAttr") if self.engine.get_list(RuleId::ReaderIntKinds).has_key(ir_record.name) => Kind::Int,
            Some("EnumAttr") => Kind::Enum,
            Some("IntAttr") => Kind::Int,
            Some("StrBoolAttr" | "ComplexStrAttr") => {
                return Err("specs do not generate records for string attributes; a pass does not need one".into());
            }
            class => {
                return Err(format!("no `ir.kind` corresponds to LLVM's {}", class.unwrap_or_default()));
            }
        });
        let keyword = ir_record.get_keyword();
        let number = BitcodeNumber::find_in_tree(ir_record.name, self.engine.get_facts());
        let pinned_number = number.filter(|&number| number != BitcodeNumber::compute_private_value(&keyword));
        ir.code = pinned_number.and_then(|number| u32::try_from(number).ok()?.try_into().ok()).map(Code::Pinned);
        ir.name = Some(keyword);
        if number.is_none() {
            draft.unimported.push(
                ir_record.get_location().to_unimported("no bitcode code in this tree; the spec assigns a private one"),
            );
        }
        let mut property_names = ir_record.classes[0].iter_values().filter_map(Value::as_name);
        if let Some(rule) = property_names.find(|name| *name != "IntersectPreserve") {
            draft
                .unimported
                .push(ir_record.get_location().to_unimported(format!("no spec key corresponds to `{rule}`")));
        }
        if !draft.spec.clang {
            self.read_ir_positions(draft, ir_record);
        }
        Ok(())
    }

    fn read_ir_positions(&self, draft: &mut Draft, ir_record: &Definition) {
        let properties = self.get_ir_properties(ir_record);
        let has_property = |property: &str| properties.iter().any(|name| name == property);
        let is_return_attribute = has_property("RetAttr") && !has_property("FnAttr");
        if is_return_attribute {
            draft.spec.ir.on = On::Return;
        } else if has_property("ParamAttr") {
            let subjects = has_property("FnAttr").then_some("Function").into_iter().chain(["ParmVar"]);
            draft.spec.subjects = Some(subjects.map(String::from).collect());
        }
        if draft.spec.ir.kind == Some(Kind::Int) {
            draft.spec.args.push(create_argument("Value", ArgumentType::Unsigned));
        }
    }

    /// Reads how the inliner and the code extractor treat the attribute.
    pub fn read_optimizer_rules(&self, draft: &mut Draft) {
        let name = &draft.name.clone();
        let find_entry = |site| self.find_entry(site, name);
        let function_code = find_entry(RuleId::InlineFunction)
            .filter(|_| draft.is_generated)
            .map(|location| location.get_normalized_code());
        let find_inline_rule =
            |site| find_entry(site).filter(|location| location.get_text().contains('<') || function_code.is_some());
        let (merge_rule, compatibility_rule) =
            (find_inline_rule(RuleId::InlineMerge), find_inline_rule(RuleId::InlineCompatibility));
        draft.spec.ir.inlining = Some(match function_code.as_deref() {
            _ if merge_rule.is_some() => Inlining::Propagate,
            Some(code) if code.contains("{return!Callee") => Inlining::Never,
            Some(code) if code.contains("{if(!Callee") => Inlining::Keep,
            _ if compatibility_rule.as_ref().is_some_and(|rule| rule.get_text().contains("isKeptByCaller")) => {
                Inlining::Keep
            }
            _ if compatibility_rule.is_some() => Inlining::Match,
            _ => Inlining::Allow,
        });
        for location in merge_rule.into_iter().chain(compatibility_rule) {
            draft.track_span(KeyGroup::Record, location);
        }
        let is_keyword = draft.spec.ir.has_keyword_kind();
        let is_for_functions = || {
            self.ir_records
                .get(name)
                .is_some_and(|ir_record| self.get_ir_properties(&ir_record).contains(&"FnAttr".into()))
        };
        if is_keyword && find_entry(RuleId::ExtractorDrop).is_some() && is_for_functions()
            || find_entry(RuleId::ExtractorDropString).is_some()
        {
            draft.spec.ir.outlining = Some(Outlining::Drop);
        }
    }

    /// Hand-written code has a lowering, and nothing that protects the mark from the optimizer.
    pub fn disable_preservation(&self, draft: &mut Draft) {
        let ir = &mut draft.spec.ir;
        if ir.kind == Some(Kind::None) || !draft.spec.clang || ir.on == On::Nowhere {
            return;
        }
        if ir.inlining != Some(Inlining::Allow) {
            let reason = "with an inliner rule, the spec also keeps the mark through the outliners and other passes";
            return draft.unimported.push(draft.record_location.to_unimported(reason));
        }
        (ir.preserve, ir.inlining, ir.outlining) = (Some(false), None, None);
        let inheritance = self.find_entry(RuleId::ExtractorInherit, &draft.name).filter(|_| ir.has_keyword_kind());
        let reason = "extracted code inherits the keyword, but not with `ir.preserve = false`";
        draft.unimported.extend(inheritance.clone().map(|location| location.to_unimported(reason)));
        draft.track_span(
            KeyGroup::Record,
            inheritance.map_or(draft.record_location.clone(), |location| location.to_case_label()),
        );
    }

    /// `attribute` is the draft's model.
    pub fn report_extra_ir_positions(&self, draft: &mut Draft, attribute: &Attribute) {
        let Some(ir_record) =
            self.get_ir_record(&draft.name).filter(|_| attribute.ir.kind.get_bitcode_number().is_some())
        else {
            return;
        };
        for property in self
            .get_ir_properties(&ir_record)
            .iter()
            .filter(|property| !attribute.list_ir_properties().contains(&&***property))
        {
            draft.unimported.push(
                ir_record
                    .get_location()
                    .to_unimported(format!("the record also has {property}, which the spec does not generate")),
            );
        }
    }
}
