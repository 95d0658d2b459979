//! Orders the calls of a plan and gives each result a slot, so that any output may be the same object as any input.

use limbsmith_ir::formula::Slot;
use limbsmith_ir::{Mode, Param};

use super::library::Callee;
use super::plan::{Argument, Call, Plan};

/// How far a call may move ahead of its place in the text. It bounds the locals that this costs.
const WINDOW: usize = 24;

/// Calls in the order in which they run.
pub(super) struct Schedule {
    /// Each with its index in the plan, by which arguments name it.
    pub calls: Vec<(usize, Call)>,
    /// The slot of each result, by that index.
    pub slots: Vec<Slot>,
    pub local_count: usize,
}

/// The numbers of the parameters with this mode, in order.
pub(super) fn slots_of(params: &[Param], mode: Mode) -> Vec<Slot> {
    let numbers = |(index, param): (usize, &Param)| (0..param.ty.numbers().len()).map(move |i| Slot::Param(index, i));
    params.iter().enumerate().filter(|(_, param)| param.mode == mode).flat_map(numbers).collect()
}

/// Two records of one type overlap only field by field.
fn may_overlap(params: &[Param], output: &Slot, input: &Slot) -> bool {
    !matches!((output, input), (Slot::Param(a, i), Slot::Param(b, j)) if i != j && params[*a].ty == params[*b].ty)
}

fn results(call: &Call) -> impl Iterator<Item = usize> {
    call.arguments
        .iter()
        .filter_map(|argument| if let Argument::Result(index) = argument { Some(*index) } else { None })
}

fn inputs(call: &Call) -> impl Iterator<Item = usize> {
    call.arguments.iter().filter_map(|argument| if let Argument::Input(index) = argument { Some(*index) } else { None })
}

fn copy_of(argument: Argument) -> Call {
    Call { callee: Callee::Copy, arguments: vec![argument], equals: None, origins: Vec::new() }
}

/// Waves of calls that do not depend on each other, so that the processor can overlap them.
fn in_waves(calls: &[Call], window: usize) -> Vec<usize> {
    let (mut order, mut pending) = (Vec::new(), (0..calls.len()).collect::<Vec<_>>());
    while !pending.is_empty() {
        let near = &pending[..window.min(pending.len())];
        let is_ready = |index: &usize| results(&calls[*index]).all(|earlier| !near.contains(&earlier));
        let wave: Vec<usize> = near.iter().copied().filter(is_ready).collect();
        pending.retain(|index| !wave.contains(index));
        order.extend(wave);
    }
    order
}

/// `order`, but that a call which writes an output waits, if it can, until every input has been read.
fn outputs_last(mut order: Vec<usize>, calls: &[Call], targets: &[Option<Slot>]) -> Vec<usize> {
    let mut is_early: Vec<bool> = calls.iter().map(|call| inputs(call).next().is_some()).collect();
    let end = order.iter().rposition(|&index| is_early[index]).map_or(0, |last| last + 1);
    for index in (0..calls.len()).rev() {
        if is_early[index] {
            results(&calls[index]).for_each(|earlier| is_early[earlier] = true);
        }
    }
    let mut waits = vec![false; calls.len()];
    for (place, &index) in order.iter().enumerate() {
        let is_held = targets[index].is_some() || results(&calls[index]).any(|earlier| waits[earlier]);
        waits[index] = place >= end || (is_held && !is_early[index]);
    }
    order.sort_by_key(|&index| waits[index]);
    order
}

pub(super) fn schedule(Plan { mut calls, outputs, .. }: Plan, params: &[Param], is_small: bool) -> Schedule {
    let mut targets: Vec<Option<Slot>> = vec![None; calls.len()];
    for (output, slot) in outputs.into_iter().zip(slots_of(params, Mode::Out)) {
        match output {
            Argument::Result(index) if targets[index].is_none() => targets[index] = Some(slot),
            _ => {
                calls.push(copy_of(output));
                targets.push(Some(slot));
            }
        }
    }

    let mut order = outputs_last(in_waves(&calls, if is_small { 1 } else { WINDOW }), &calls, &targets);

    // An output that is ready too soon waits in a local.
    let input_slots = slots_of(params, Mode::In);
    for place in 0..order.len() {
        let index = order[place];
        let still_read = || order[place + 1..].iter().flat_map(|&later| inputs(&calls[later]));
        let spoils = |slot: &mut Slot| still_read().any(|input| may_overlap(params, slot, &input_slots[input]));
        if let Some(slot) = targets[index].take_if(spoils) {
            order.push(calls.len());
            calls.push(copy_of(Argument::Result(index)));
            targets.push(Some(slot));
        }
    }

    let mut last_use = vec![0; calls.len()];
    for (place, &index) in order.iter().enumerate() {
        results(&calls[index]).chain([index]).for_each(|used| last_use[used] = place);
    }
    // For each local, the place of the last call that reads what it holds.
    let mut busy_until: Vec<usize> = Vec::new();
    for (place, &index) in order.iter().enumerate() {
        targets[index].get_or_insert_with(|| {
            let local = busy_until.iter().position(|&until| until <= place).unwrap_or(busy_until.len());
            busy_until.resize(busy_until.len().max(local + 1), 0);
            busy_until[local] = last_use[index];
            Slot::Local(local)
        });
    }
    Schedule {
        calls: order.into_iter().map(|index| (index, calls[index].clone())).collect(),
        slots: targets.into_iter().flatten().collect(),
        local_count: busy_until.len(),
    }
}
