//! Batches files into one translation unit, because parsing headers dominates compile time.

use super::includes::IncludeScanner;
use super::select::CompileTask;
use super::units::TranslationUnit;
use crate::model::remove_duplicates;
use crate::text::Pattern;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::LazyLock;

/// Function definitions, in a source or generated file, cost more than a header's declarations.
const FUNCTION_WEIGHT: usize = 10;

static STATIC_FUNCTION: LazyLock<Pattern> = LazyLock::new(|| Pattern::from(r"^static\s[^(;={]*\b(\w+)\("));

struct Batch<'a> {
    tasks: Vec<&'a CompileTask>,
    /// The cost of each file that it reads, by the file's digest.
    file_costs: HashMap<u64, usize>,
    /// Two files that define a static function of the same name are likely to conflict.
    static_functions: HashSet<Vec<u8>>,
}

/// Partitions `tasks` into batches that minimize the estimated wall time, slowest batch first.
pub fn plan_batches<'a>(
    tasks: &[&'a CompileTask],
    scanner: &IncludeScanner,
    job_count: usize,
) -> Vec<Vec<&'a TranslationUnit>> {
    let mut batches: Vec<_> = tasks.iter().map(|task| Batch::from_task(task, scanner)).collect();
    while batches.len() > job_count
        && let Some((first_index, second_index)) = find_best_pair(&batches, job_count)
    {
        let second_batch = batches.remove(second_index);
        batches[first_index].tasks.extend(second_batch.tasks);
        batches[first_index].file_costs.extend(second_batch.file_costs);
        batches[first_index].static_functions.extend(second_batch.static_functions);
    }
    batches.sort_by_cached_key(|batch| Reverse(batch.get_total_cost()));
    let split_if_incompatible = |batch: Batch<'a>| {
        let units: Vec<_> = batch.tasks.iter().map(|task| &task.unit).collect();
        match can_share_include_path(&units, scanner) {
            true => vec![units],
            false => units.into_iter().map(|unit| vec![unit]).collect(),
        }
    };
    batches.into_iter().flat_map(split_if_incompatible).collect()
}

/// The distinct include directories of `units`, in order.
pub fn merge_include_directories(units: &[&TranslationUnit]) -> Vec<PathBuf> {
    remove_duplicates(units.iter().flat_map(|unit| &unit.include_directories).cloned())
}

pub fn can_share_include_path(units: &[&TranslationUnit], scanner: &IncludeScanner) -> bool {
    let merged_directories = merge_include_directories(units);
    units.iter().all(|unit| {
        unit.include_directories == merged_directories
            || scanner.find_transitive_includes(&unit.file, &unit.include_directories)
                == scanner.find_transitive_includes(&unit.file, &merged_directories)
    })
}

/// The indices of the two batches whose merge reduces the estimated time most, if any does.
fn find_best_pair(batches: &[Batch], job_count: usize) -> Option<(usize, usize)> {
    let costs: Vec<_> = batches.iter().map(Batch::get_total_cost).collect();
    let pairs = (0..batches.len())
        .flat_map(|second_index| (0..second_index).map(move |first_index| (first_index, second_index)));
    let (estimated_time, pair) = pairs
        .filter(|&(first_index, second_index)| batches[first_index].can_merge(&batches[second_index]))
        .map(|(first_index, second_index)| {
            let mut costs = costs.clone();
            costs[first_index] +=
                costs.remove(second_index) - batches[first_index].get_common_cost(&batches[second_index]);
            (estimate_time(costs, job_count), (first_index, second_index))
        })
        .min()?;
    (estimated_time < estimate_time(costs, job_count)).then_some(pair)
}

/// Returns the finish time of the last of `job_count` jobs, and the total cost as a tiebreaker.
fn estimate_time(mut costs: Vec<usize>, job_count: usize) -> (usize, usize) {
    costs.sort_by_key(|&cost| Reverse(cost));
    let mut finish_times = vec![0; job_count];
    for cost in costs {
        finish_times[0] += cost;
        finish_times.sort();
    }
    (finish_times[job_count - 1], finish_times.iter().sum())
}

impl<'a> Batch<'a> {
    fn from_task(task: &'a CompileTask, scanner: &IncludeScanner) -> Self {
        let get_file_cost = |path: &PathBuf| {
            let file = scanner.scan_file(path)?;
            let has_functions = *path == task.unit.file || scanner.generated_files.contains_key(path);
            let weight = if has_functions { FUNCTION_WEIGHT } else { 1 };
            Some((file.digest, file.size * weight))
        };
        let included_files = scanner.find_transitive_includes(&task.unit.file, &task.unit.include_directories);
        let text = std::fs::read(&task.unit.file).unwrap_or_default();
        let static_functions = STATIC_FUNCTION.get_regex().captures_iter(&text);
        Self {
            tasks: vec![task],
            file_costs: included_files.iter().filter_map(get_file_cost).collect(),
            static_functions: static_functions.map(|captures| captures[1].into()).collect(),
        }
    }

    fn get_total_cost(&self) -> usize {
        self.file_costs.values().sum()
    }

    fn get_common_cost(&self, other: &Self) -> usize {
        let digests = self.file_costs.keys();
        digests.filter_map(|digest| other.file_costs.get(digest)).sum()
    }

    fn can_merge(&self, other: &Self) -> bool {
        let (task, other_task) = (self.tasks[0], other.tasks[0]);
        !task.is_standalone
            && !other_task.is_standalone
            && task.unit.arguments == other_task.unit.arguments
            && self.static_functions.is_disjoint(&other.static_functions)
    }
}
