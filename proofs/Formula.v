(** Formulas: straight lines of calls to kernels and to other formulas. *)

From Limbsmith Require Export Kernel.

(** Where a number is kept. The fields of a record are inputs or outputs of their own. *)
Inductive slot := Given (i : N) | Result (i : N) | Temporary (i : N) | Literal (i : N).

Record call := Call {
  callee : N;
  targets : list slot;
  sources : list slot;
  repetitions : N;
  (** A hint: the node of the formula's expression that each output equals. *)
  equals : list N
}.

Record formula := Formula {
  callees : list function;
  temporaries : list encoding;
  literals : list (encoding * list Z);
  (** Pairs of an output and an input that are different fields of one type of record, and so never overlap. *)
  apart : list (N * N);
  calls : list call
}.

Definition same_slot (a b : slot) : bool :=
  match a, b with
  | Given i, Given j | Result i, Result j | Temporary i, Temporary j | Literal i, Literal j => (i =? j)%N
  | _, _ => false
  end.

Fixpoint distinct (l : list slot) : bool :=
  match l with [] => true | a :: l => negb (existsb (same_slot a) l) && distinct l end.

Definition read_literal (l : encoding * list Z) : number :=
  map2 (fun limb w => read_limb limb (word_of (word_bits (fst l)) w)) (limbs (fst l)) (snd l).

(** Whether writing to [target] may change [other]. *)
Definition overwrites (c : contract) (f : formula) (target other : slot) : bool :=
  match target, other with
  | Result o, Given i =>
      match item (outputs c) o, item (inputs c) i with
      | Some a, Some b => same_storage a b && negb (existsb (fun p => (fst p =? o)%N && (snd p =? i)%N) (apart f))
      | _, _ => false
      end
  | _, _ => false
  end.

(** An input that an output may have overwritten is lost, and to read it is an error. *)
Definition write (c : contract) (f : formula) (slots : slot -> option number) (w : slot * number) (s : slot) :=
  if same_slot s (fst w) then Some (snd w) else if overwrites c f (fst w) s then None else slots s.

Definition run_call (c : contract) (f : formula) (slots : slot -> option number) (k : call) :=
  do g <- item (callees f) (callee k);
  do ins <- traverse slots (sources k);
  do outs <- run g ins;
  if distinct (targets k) then Some (fold_left (write c f) (combine (targets k) outs) slots) else None.

Definition each_call (f : formula) : list call := flat_map (fun k => repeat k (N.to_nat (repetitions k))) (calls f).

Definition run_formula (c : contract) (f : formula) (ins : list number) : option (list number) :=
  let start s :=
    match s with Given i => item ins i | Literal i => option_map read_literal (item (literals f) i) | _ => None end in
  do slots <- steps (run_call c f) (each_call f) start;
  traverse (fun o => slots (Result (fst o))) (indexed (outputs c)).

Definition of_formula (c : contract) (f : formula) : function := Function c (run_formula c f).
