//! Times chains of dependent operations, and prints a Markdown table. `docs/performance.md` gives the command.

// `ONLY` may leave out all the subjects of one macro.
#![allow(unused_macros, unused_imports, dead_code)]

#[macro_use]
mod chains;
#[path = "../../src/timing.rs"]
mod timing;

use std::hint::black_box;

use chains::chain;
use timing::{Workload, geometric_mean, nanoseconds};

const ROUNDS: usize = 200;

/// One operation: portable Rust, Rust with assembly, C with assembly, and fiat-crypto if it has the field.
struct Row {
    name: String,
    workloads: Vec<Workload<'static>>,
}

macro_rules! field {
    ($name:literal, $portable:ident, $assembly:ident, $c:literal $(, $fiat:expr)?) => {{
        unsafe extern "C" {
            #[link_name = concat!($c, "_chain_mul")]
            safe fn c_mul(count: u64);
            #[link_name = concat!($c, "_chain_sqr")]
            safe fn c_sqr(count: u64);
        }
        let (portable, assembly) = ($portable::Fe::from(9_u32), $assembly::Fe::from(9_u32));
        let mul = [chain(portable, |x, y| x * y), chain(assembly, |x, y| x * y), Box::new(|count| c_mul(count))];
        let sqr = [chain(portable, |x, _| x.square()), chain(assembly, |x, _| x.square()), Box::new(|count| c_sqr(count))];
        let mut fiat = [$($fiat)?].into_iter().flat_map(|chains: [Workload; 2]| chains);
        let mut row = |operation, ours: [Workload<'static>; 3]| Row {
            name: format!("{} {operation}", $name),
            workloads: ours.into_iter().chain(fiat.next()).collect(),
        };
        vec![row("mul", mul), row("sqr", sqr)]
    }};
}

macro_rules! curve {
    ($name:literal, $portable:ident, $assembly:ident, $c:literal) => {{
        unsafe extern "C" {
            #[link_name = concat!($c, "_chain_dh")]
            fn c_dh(count: u64, secret: *const u8, peer: *const u8, peer_len: usize);
        }
        let secret = [9; $portable::SECRET_BYTES];
        let peer = $portable::public_key(&secret).expect("the secret is in range");
        let workloads: Vec<Workload> = vec![
            Box::new(move |count| (0..count).for_each(|_| _ = black_box($portable::dh(black_box(&secret), &peer)))),
            Box::new(move |count| (0..count).for_each(|_| _ = black_box($assembly::dh(black_box(&secret), &peer)))),
            // SAFETY: the keys have the curve's lengths.
            Box::new(move |count| unsafe { c_dh(count, secret.as_ptr(), peer.as_ptr(), peer.len()) }),
        ];
        vec![Row { name: format!("{} dh", $name), workloads }]
    }};
}

macro_rules! arrays {
    ($name:literal, $portable:ident, $assembly:ident, $c:literal) => {
        vec![
            arrays!($name, $portable, $assembly, $c, "slice_mul", Fe, |a, b| slice_mul_assign(a, b)),
            arrays!($name, $portable, $assembly, $c, "slice_add", Fe, |a, b| slice_add_assign(a, b)),
            arrays!($name, $portable, $assembly, $c, "lane_mul", Fev, |a, b| a
                .iter_mut()
                .zip(b)
                .for_each(|(x, y)| *x *= y)),
            arrays!($name, $portable, $assembly, $c, "lane_add", Fev, |a, b| a
                .iter_mut()
                .zip(b)
                .for_each(|(x, y)| *x += y)),
        ]
    };
    ($name:literal, $portable:ident, $assembly:ident, $c:literal, $operation:literal, $Item:ident, $step:expr) => {{
        unsafe extern "C" {
            #[link_name = concat!($c, "_", $operation, "s")]
            fn in_c(count: u64, arrays: *mut chains::Arrays);
        }
        let workloads = vec![
            {
                use $portable::*;
                chains::passes::<Fe, $Item>($step)
            },
            {
                use $assembly::*;
                chains::passes::<Fe, $Item>($step)
            },
            // SAFETY: the room suits the C too.
            chains::in_arrays(|count, arrays| unsafe { in_c(count, arrays) }),
        ];
        Row { name: format!("{} {}", $name, $operation), workloads }
    }};
}

include!(concat!(env!("OUT_DIR"), "/subjects.rs"));

fn main() {
    println!("| Nanoseconds | Portable Rust | fiat-crypto | Ratio | Rust with assembly | C with assembly | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let (mut to_fiat, mut to_c) = (Vec::new(), Vec::new());
    for Row { name, mut workloads } in rows() {
        let times = nanoseconds(&mut workloads, ROUNDS);
        let (portable, assembly, c) = (times[0], times[1], times[2]);
        let fiat = times.get(3).map_or("|".into(), |fiat| format!("{fiat:.1} | {:.2}", portable / fiat));
        println!("| {name} | {portable:.1} | {fiat} | {assembly:.1} | {c:.1} | {:.2} |", assembly / c);
        to_fiat.extend(times.get(3).map(|fiat| portable / fiat));
        to_c.push(assembly / c);
    }
    let mean =
        |ratios: &[f64]| if ratios.is_empty() { String::new() } else { format!("{:.2}", geometric_mean(ratios)) };
    println!("| Geometric mean | | | {} | | | {} |", mean(&to_fiat), mean(&to_c));
}
