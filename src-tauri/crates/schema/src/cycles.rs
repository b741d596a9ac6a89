//! Finds the references that lead back to themselves, for a whole schema in linear time.

use std::collections::{HashMap, HashSet};
use std::ptr::from_ref;

use serde_json::Value;

use crate::{refs, walk};

/// The pointers of the subschemas whose `$ref` leads back to them.
///
/// Such a subschema is in the same strongly connected component as its target. The components come from
/// Kosaraju's algorithm, without recursion, because a chain of references can be of any length.
pub fn recursive_references(root: &Value) -> HashSet<String> {
    let schemas = walk::all(root);
    let indices: HashMap<_, _> = schemas.iter().map(|(_, schema)| from_ref(*schema)).zip(0..).collect();
    let index = |schema: &Value| indices.get(&from_ref(schema)).copied();
    let targets: Vec<Option<usize>> =
        schemas.iter().map(|(_, schema)| index(refs::target(schema, root)?)).collect();
    let (mut uses, mut used_by) = (Vec::new(), vec![Vec::new(); schemas.len()]);
    for (own, (_, schema)) in schemas.iter().enumerate() {
        let children = walk::children(schema).into_iter().filter(|child| !child.is_definition());
        let next: Vec<usize> = children.filter_map(|child| index(child.schema)).chain(targets[own]).collect();
        next.iter().for_each(|&other| used_by[other].push(own));
        uses.push(next);
    }
    let mut components = vec![None; schemas.len()];
    for first in finishing_order(uses).into_iter().rev() {
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            if components[node].is_none() {
                components[node] = Some(first);
                pending.extend(&used_by[node]);
            }
        }
    }
    let is_recursive = |own: usize| targets[own].is_some_and(|target| components[target] == components[own]);
    schemas.into_iter().enumerate().filter(|(own, _)| is_recursive(*own)).map(|(_, (at, _))| at).collect()
}

/// The nodes in the order in which a depth-first search leaves them.
fn finishing_order(mut edges: Vec<Vec<usize>>) -> Vec<usize> {
    let (mut order, mut seen, mut path) = (Vec::new(), HashSet::new(), Vec::new());
    for start in 0..edges.len() {
        path.extend(seen.insert(start).then_some(start));
        while let Some(&node) = path.last() {
            match edges[node].pop() {
                Some(next) => path.extend(seen.insert(next).then_some(next)),
                None => order.extend(path.pop()),
            }
        }
    }
    order
}
