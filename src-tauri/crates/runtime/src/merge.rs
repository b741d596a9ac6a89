//! Joins two changes that two programs made to one list.

use std::collections::HashMap;
use std::hash::Hash;

/// `theirs`, with what changed from `base` to `mine`. Where both changed one item, mine stands.
pub(crate) fn by_key<T: Clone + PartialEq, Key: Eq + Hash>(
    [base, mine, theirs]: [&[T]; 3],
    key: impl Fn(&T) -> Key,
) -> Vec<T> {
    if base == mine {
        return theirs.to_vec();
    }
    if base == theirs {
        return mine.to_vec();
    }
    let [in_base, in_mine, in_theirs] = [base, mine, theirs]
        .map(|items| items.iter().map(|item| (key(item), item)).collect::<HashMap<_, _>>());
    let kept = mine.iter().filter_map(|own| {
        if in_base.get(&key(own)) == Some(&own) { in_theirs.get(&key(own)).copied() } else { Some(own) }
    });
    let added =
        theirs.iter().filter(|new| !in_base.contains_key(&key(new)) && !in_mine.contains_key(&key(new)));
    kept.chain(added).cloned().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_sides_additions_changes_and_removals_are_kept() {
        let base = ["a1", "b1", "c1", "d1", "e1"];
        let mine = ["a2", "b1", "d1", "e2", "m1"];
        let theirs = ["a1", "b3", "c1", "e3", "t1"];
        let merged = super::by_key([&base[..], &mine, &theirs], |item| item.chars().next());
        assert_eq!(merged, ["a2", "b3", "e2", "m1", "t1"]);
    }
}
