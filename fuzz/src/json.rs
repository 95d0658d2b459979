//! Damages one value of a manifest.

use std::collections::BTreeMap;

use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

const NUMBERS: [i64; 14] =
    [0, 1, 2, -1, 63, 64, 65, 128, 65535, 65536, 1 << 20, (1 << 31) - 1, -(1 << 31), (1 << 32) - 1];

/// The pointer to each value, by its kind: the last few keys that lead to it.
fn places(value: &Value, pointer: &str, keys: &[&str], found: &mut BTreeMap<String, Vec<String>>) {
    found.entry(keys[keys.len().saturating_sub(3)..].join(".")).or_default().push(pointer.into());
    match value {
        Value::Array(items) => {
            let keys = [keys, &["[]"]].concat();
            items.iter().enumerate().for_each(|(i, item)| places(item, &format!("{pointer}/{i}"), &keys, found));
        }
        Value::Object(members) => members
            .iter()
            .for_each(|(key, member)| places(member, &format!("{pointer}/{key}"), &[keys, &[key]].concat(), found)),
        _ => {}
    }
}

/// Each kind of place is as likely as any other, so that long lists do not take every turn.
pub fn damaged(text: &[u8], seed: u32) -> Option<Vec<u8>> {
    let (mut manifest, mut kinds) = (serde_json::from_slice::<Value>(text).ok()?, BTreeMap::new());
    let rng = &mut SmallRng::seed_from_u64(seed.into());
    places(&manifest, "", &[], &mut kinds);
    let pointers = kinds.values().choose(rng)?;
    let other = manifest.pointer(pointers.choose(rng)?)?.clone();
    match (manifest.pointer_mut(pointers.choose(rng)?)?, rng.random_range(0..6)) {
        (value, 0) => *value = other,
        (value @ Value::Number(_), 1) => *value = json!(u64::MAX >> rng.random_range(0..3)),
        (value @ Value::Number(_), 2) => *value = json!(value.as_i64()?.wrapping_add(rng.random_range(-2..3))),
        (value @ Value::Number(_), _) => *value = json!(NUMBERS.choose(rng)?),
        (Value::String(string), 1 | 2) => *string = format!("0x{}", "f".repeat(1 << rng.random_range(0..16))),
        (Value::String(string), _) => *string = (*["", "0x0", "0x1", "-0x1", "é", "a b"].choose(rng)?).into(),
        (Value::Bool(flag), _) => *flag = !*flag,
        (Value::Array(items), 1) => items.clear(),
        (Value::Array(items), 2) => items.reverse(),
        (Value::Array(items), 3) => items.push(items.choose(rng)?.clone()),
        (Value::Array(items), _) => _ = items.remove((0..items.len()).choose(rng)?),
        (Value::Object(members), _) => _ = members.remove(&members.keys().choose(rng)?.clone()),
        (value, _) => *value = other,
    }
    serde_json::to_vec(&manifest).ok()
}
