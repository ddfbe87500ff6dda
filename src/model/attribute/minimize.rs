//! Removes redundant keys from a spec.

use crate::model::attribute::Attribute;
use crate::model::common::tree_facts::TreeFacts;
use crate::model::ir::Ir;
use crate::spec::{self, Handler, On};
use heck::ToUpperCamelCase;

impl Attribute {
    /// Returns `spec`, from which `self` was lowered, without the keys that equal their defaults.
    pub fn minimize_spec(&self, spec: &spec::Attribute, facts: TreeFacts) -> spec::Attribute {
        let mut minimized = spec.clone();
        if spec.spelling.as_deref().map(str::to_upper_camel_case) == spec.name {
            minimized.name = None;
        }
        if self.is_on_function() && self.restricts_inlining() {
            minimized.excludes.retain(|excluded| excluded != "AlwaysInline");
        }
        let with_auto_handler = Self { handler: Handler::Auto, ..self.clone() };
        if with_auto_handler.has_handler() {
            minimized.handler = Handler::Auto;
        }
        let get_semantics = |ir: &Ir| (ir.kind.to_spec_kind(), ir.name.clone(), ir.on, ir.inlining);
        let key_removers: [fn(&mut spec::Ir); 4] =
            [|ir| ir.inlining = None, |ir| ir.on = On::default(), |ir| ir.name = None, |ir| ir.kind = None];
        for remove_key in key_removers {
            let mut ir = minimized.ir.clone();
            remove_key(&mut ir);
            if get_semantics(&Ir::from_spec(&ir, self, &[], facts)) == get_semantics(&self.ir) {
                minimized.ir = ir;
            }
        }
        minimized
    }
}
