//! Puts a module together. A function of a field is built when it is first exported or called.

use std::cell::OnceCell;
use std::sync::Arc;

use limbsmith_ir::routine::{Expr, Statement};
use limbsmith_ir::tower::Tower;
use limbsmith_ir::{Body, Constant, Encoding, Field, Function, Length, Module, Optimize, Param, Required};
use limbsmith_ir::{Spec, Structure, StructureId, Type};
use num_bigint::BigInt;

use crate::api::{self, Costs};
use crate::{Candidate, Request, extension};

/// The estimated cycles of a kernel or a vector program.
pub type Cycles<'a> = &'a dyn Fn(&Function) -> f64;

/// What the code of one prime field is built on.
#[derive(Clone, Copy)]
pub struct Basis<'a> {
    pub request: &'a Request,
    pub candidate: &'a Candidate,
    /// For a kernel that is called by itself.
    pub costs: Cycles<'a>,
    /// For a kernel inside a formula, where its neighbours hide its latency.
    pub formula_costs: Cycles<'a>,
}

/// How the code that builds a module refers to a function: by what it promises, or else by a name of its choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Meets(Spec),
    Helper(String),
    /// A helper of the field, which two groups share.
    Shared(String),
}

impl From<Spec> for Role {
    fn from(spec: Spec) -> Self {
        Self::Meets(spec)
    }
}

impl<T: AsRef<str> + ?Sized> From<&T> for Role {
    fn from(name: &T) -> Self {
        Self::Helper(name.as_ref().into())
    }
}

impl Role {
    /// A function in this role. It gets its structure, and with that its full name, from [`ModuleBuilder::add`].
    pub fn function(self, summary: &str, params: Vec<Param>, body: Body) -> Function {
        match self {
            Self::Helper(name) | Self::Shared(name) => Function::helper(&name, summary, params, body),
            Self::Meets(spec) => {
                let helper = Function::helper(&spec.to_string(), summary, params, body);
                Function { spec: Some(spec), required: Required::Proof, ..helper }
            }
        }
    }
}

/// A module under construction. One of its structures is *current*: new functions go there, and "the field" in the
/// methods below is the prime field at its bottom.
pub struct ModuleBuilder<'a> {
    module: Module,
    /// For each structure: its prime field, and what that is built on.
    fields: Vec<(StructureId, Basis<'a>, OnceCell<Costs>)>,
    current: StructureId,
    /// Whether the second group of a pairing is being built. Its helpers and constants have that in their names.
    is_second_group: bool,
    /// The name of each function that users could ask for.
    api: Vec<String>,
    /// Those that they have asked for. If it is empty, they want all.
    only: &'a [String],
    /// The most stack that one table may take.
    table_room: usize,
}

impl<'a> ModuleBuilder<'a> {
    /// The most stack that one table takes, unless stack is short.
    pub const FULL_ROOM: usize = 8 << 10;

    /// A module with one field, which has its strategy's kernels and no more.
    pub fn new(basis: Basis<'a>, only: &'a [String]) -> Self {
        let mut module = Self::empty(basis, only);
        module.require(Spec::Mul);
        module
    }

    pub(crate) fn empty(basis: Basis<'a>, only: &'a [String]) -> Self {
        let module = Module::new(basis.request.prime.clone(), basis.candidate.element.clone());
        let current = StructureId::MAIN;
        Self {
            module,
            fields: vec![(current, basis, OnceCell::new())],
            current,
            is_second_group: false,
            api: Vec::new(),
            only,
            table_room: Self::FULL_ROOM,
        }
    }

    /// Keeps each table on the stack within `bytes`. With 0, it takes the methods that need the least stack.
    pub fn with_table_room(self, bytes: usize) -> Self {
        Self { table_room: bytes, ..self }
    }

    pub fn table_room(&self) -> usize {
        self.table_room
    }

    /// Whether to take the methods that need the least stack.
    pub(crate) fn is_frugal(&self) -> bool {
        self.is_small() || self.table_room == 0
    }

    /// What has been built so far.
    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn api(&self) -> &[String] {
        &self.api
    }

    /// The module with the functions that users want, and whatever those use.
    ///
    /// Some functions come in batches, since they share their choices: a strategy's kernels, a list of formulas, the
    /// routines of a group. The members of a batch that nothing calls are left behind here.
    pub fn finish(mut self) -> Module {
        let exported: Vec<&String> = self.api.iter().filter(|name| self.is_wanted(name)).collect();
        let is_exported: Vec<bool> = self.module.functions.iter().map(|it| exported.contains(&&it.name)).collect();
        self.module.functions.iter_mut().zip(is_exported).for_each(|(it, is_exported)| it.exported = is_exported);
        self.module.link();
        self.module
    }

    /// Adds a further prime field.
    pub(crate) fn add_field(&mut self, basis: Basis<'a>) -> StructureId {
        let (prime, element) = (basis.request.prime.clone(), basis.candidate.element.clone());
        let id = StructureId(self.fields.len());
        self.module.structures.push(Structure::Prime(Field { prime, element }));
        self.fields.push((id, basis, OnceCell::new()));
        id
    }

    /// Adds a structure over the field.
    pub(crate) fn add_structure(&mut self, over: impl FnOnce(StructureId) -> Structure) -> StructureId {
        self.module.structures.push(over(self.field_id()));
        self.fields.push(self.fields[self.current.0].clone());
        StructureId(self.fields.len() - 1)
    }

    /// Runs `build` with `structure` as the current one.
    pub(crate) fn within<T>(&mut self, structure: StructureId, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.current, structure);
        let result = build(self);
        self.current = outer;
        result
    }

    /// As [`within`](Self::within), for the second group of a pairing.
    pub(crate) fn within_second_group(&mut self, group: StructureId, build: impl FnOnce(&mut Self)) {
        self.is_second_group = true;
        self.within(group, build);
        self.is_second_group = false;
    }

    pub(crate) fn is_second_group(&self) -> bool {
        self.is_second_group
    }

    pub(crate) fn set_tower(&mut self, tower: &Arc<Tower>) {
        self.module.tower = tower.clone();
    }

    fn level(&self, degree: usize) -> StructureId {
        self.module.level(degree).expect("the tower has the level")
    }

    /// Runs `build` with the level of this degree as the current structure.
    pub(crate) fn within_level<T>(&mut self, degree: usize, build: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.level(degree), build)
    }

    /// The type of an element of that level.
    pub(crate) fn level_type(&self, degree: usize) -> Type {
        self.module.element_type(self.level(degree))
    }

    /// The type of an element of the current field or extension, or of a coordinate of the current group.
    pub(crate) fn coordinate(&self) -> Type {
        self.module.element_type(self.current)
    }

    /// The degree of that over its prime field.
    pub(crate) fn degree(&self) -> usize {
        self.module.degree(self.current)
    }

    pub(crate) fn current(&self) -> StructureId {
        self.current
    }

    pub(crate) fn field_id(&self) -> StructureId {
        self.fields[self.current.0].0
    }

    pub(crate) fn basis(&self) -> Basis<'a> {
        self.fields[self.current.0].1
    }

    pub fn prime(&self) -> &'a BigInt {
        &self.basis().request.prime
    }

    pub fn element(&self) -> &'a Encoding {
        &self.basis().candidate.element
    }

    /// The length of an element as bytes.
    pub(crate) fn byte_count(&self) -> usize {
        self.module.field(self.current).byte_count()
    }

    /// The width of a limb.
    pub(crate) fn word(&self) -> u32 {
        self.basis().request.capabilities.word
    }

    pub(crate) fn is_small(&self) -> bool {
        self.basis().request.optimize == Optimize::Size
    }

    pub(crate) fn scans_in_assembly(&self) -> bool {
        self.basis().request.capabilities.scans_in_assembly && !self.is_small()
    }

    fn scalars_id(&self) -> StructureId {
        let Structure::Group { scalars, .. } = *self.module.structure(self.current) else { panic!("it is no group") };
        scalars
    }

    /// The field of the current group's order.
    pub(crate) fn scalars(&self) -> &Field {
        self.module.field(self.scalars_id())
    }

    /// Runs `build` with that field as the current structure.
    pub(crate) fn within_scalars<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.require_in(self.scalars_id(), Spec::Mul);
        self.within(self.scalars_id(), build)
    }

    pub(crate) fn is_wanted(&self, name: &String) -> bool {
        self.only.is_empty() || self.only.contains(name)
    }

    pub(crate) fn wants(&self, spec: Spec) -> bool {
        self.is_wanted(&self.module.name_of(self.current, spec))
    }

    /// Makes `specs` a part of the current structure's API, and returns whether users want any of them.
    pub(crate) fn declare(&mut self, specs: &[Spec]) -> bool {
        self.api.extend(specs.iter().map(|&spec| self.module.name_of(self.current, spec)));
        specs.iter().any(|&spec| self.wants(spec))
    }

    /// As `declare`, and builds those that users want.
    pub fn export(&mut self, specs: &[Spec]) {
        for &spec in specs {
            if self.declare(&[spec]) {
                self.require_in(self.current, spec);
            }
        }
    }

    /// Builds the field's function for `spec`, unless it is there.
    pub(crate) fn require(&mut self, spec: Spec) {
        self.require_in(self.field_id(), spec);
    }

    pub(crate) fn require_in(&mut self, structure: StructureId, spec: Spec) {
        if self.module.meeting(structure, spec).is_none() {
            let outer = std::mem::take(&mut self.is_second_group);
            self.within(structure, |module| match module.module.structure(structure) {
                Structure::Prime(_) => api::build(module, spec),
                Structure::Extension { .. } => extension::build(module, spec),
                _ => panic!("`{spec}` is called before it is added"),
            });
            self.is_second_group = outer;
        }
    }

    /// The full name of a function or constant of the field.
    pub(crate) fn name(&self, role: impl Into<Role>) -> String {
        match role.into() {
            Role::Meets(spec) => self.module.name_of(self.field_id(), spec),
            Role::Helper(name) => self.module.structure(self.field_id()).name(scoped(name, self.is_second_group)),
            Role::Shared(name) => self.module.structure(self.field_id()).name(name),
        }
    }

    /// Whether the field has a function or constant in this role already.
    pub(crate) fn has(&self, role: impl Into<Role>) -> bool {
        let name = self.name(role);
        self.module.function(&name).is_some() || self.module.constant(&name).is_some()
    }

    pub(crate) fn function(&self, role: impl Into<Role>) -> &Function {
        self.module.function(&self.name(role)).expect("a function is added before its use")
    }

    /// Adds `function` to the current structure. Its callees must be there.
    pub(crate) fn add(&mut self, function: Function) {
        let name = function.spec.map_or(self.name(&function.name), |spec| self.module.name_of(self.current, spec));
        self.module.functions.push(Function { name, structure: self.current, ..function });
    }

    pub(crate) fn add_all(&mut self, functions: impl IntoIterator<Item = Function>) {
        functions.into_iter().for_each(|function| self.add(function));
    }

    pub(crate) fn add_constant(&mut self, constant: Constant) {
        self.module.constants.push(Constant { name: self.name(&constant.name), ..constant });
    }

    pub(crate) fn add_length(&mut self, length: Length) {
        self.module.lengths.push(length);
    }

    /// The specification of a new formula of the user's, which is called `name`.
    pub(crate) fn add_formula_name(&mut self, name: &str) -> Spec {
        self.module.formulas.push(name.into());
        Spec::Formula(self.module.formulas.len() - 1)
    }

    pub(crate) fn set_facade(&mut self, facade: limbsmith_ir::facade::Facade) {
        self.module.facade = Some(facade);
    }

    /// Those of the operations that decide between methods.
    pub(crate) fn costs(&self) -> Costs {
        *self.fields[self.current.0].2.get_or_init(|| {
            let [mul, sqr, select] = [Spec::Mul, Spec::Sqr, Spec::Select].map(|spec| self.cycles(spec).max(1.0));
            Costs { mul, sqr, select }
        })
    }

    pub(crate) fn kernel_cycles(&self, kernel: &Function) -> f64 {
        (self.basis().costs)(kernel)
    }

    /// The estimated cycles of one call.
    pub(crate) fn cycles(&self, role: impl Into<Role>) -> f64 {
        cycles(&self.module, &self.name(role), self.basis().costs)
    }
}

/// The name of a helper or a constant, without its field's prefix.
pub(crate) fn scoped(name: String, is_second_group: bool) -> String {
    if is_second_group && !name.contains("g2") { name + "_g2" } else { name }
}

/// The sum of the `costs` of the kernels and vector programs that a call of the function `name` runs.
pub(crate) fn cycles(module: &Module, name: &str, costs: Cycles) -> f64 {
    fn block(module: &Module, body: &[Statement], costs: Cycles) -> f64 {
        let statement = |statement: &Statement| match statement {
            Statement::Call(callee, _) => cycles(module, callee, costs),
            Statement::For { start: Expr::Size(start), end: Expr::Size(end), body, .. } => {
                end.saturating_sub(*start) as f64 * block(module, body, costs)
            }
            _ => 0.0,
        };
        body.iter().map(statement).sum()
    }
    let function = module.function(name).expect("a callee is added before its use");
    match &function.body {
        Body::Kernel(..) | Body::Vector(_) => costs(function),
        Body::Formula(_, formula) => {
            formula.steps.iter().map(|step| f64::from(step.repeat) * cycles(module, &step.callee, costs)).sum()
        }
        Body::Routine(routine) => block(module, &routine.body, costs),
    }
}
