(** What it means that a function is correct. Read [correct], at the end, first. *)

From Limbsmith Require Export Prelude.

(** * Numbers *)

Record interval := Between { least : Z; most : Z }.

Definition contains (i : interval) (x : Z) : Prop := least i <= x <= most i.

Record limb := Limb { weight : N; bounds : interval }.

(** The type that holds a number in printed code. A [Scalar] is passed by value. *)
Inductive storage := Scalar | Bytes | Struct (name : N).

Record encoding := Encoding {
  held_in : storage;
  word_bits : N;
  limbs : list limb;
  value_bounds : interval;
  montgomery_bits : N
}.

(** A number is the list of its limbs. *)
Definition number := list Z.

Definition value (e : encoding) (n : number) : Z :=
  fold_right Z.add 0 (map2 (fun l x => pow2 (weight l) * x) (limbs e) n).

Definition within (e : encoding) (n : number) : Prop :=
  Forall2 (fun l x => contains (bounds l) x) (limbs e) n /\ contains (value_bounds e) (value e n).

(** The inverse of 2 modulo an odd [p]. *)
Definition half (p : Z) : Z := (p + 1) / 2.

(** What a number stands for, modulo [p]: its value over the Montgomery radix. *)
Definition residue (p : Z) (e : encoding) (n : number) : Z := value e n * half p ^ Z.of_N (montgomery_bits e).

(** * Operations *)

(** Operands are the places of earlier nodes. *)
Inductive node := Argument (i : N) | Constant (c : Z) | Plus (a b : N) | Minus (a b : N) | Times (a b : N).

(** Polynomials with shared parts, and the node of each output. *)
Record expression := Expression { nodes : list node; roots : list N }.

Definition node_value (xs earlier : list Z) (n : node) : Z :=
  match n with
  | Argument i => item_or 0 xs i
  | Constant c => c
  | Plus a b => item_or 0 earlier a + item_or 0 earlier b
  | Minus a b => item_or 0 earlier a - item_or 0 earlier b
  | Times a b => item_or 0 earlier a * item_or 0 earlier b
  end.

Definition node_values (ns : list node) (xs : list Z) : list Z :=
  fold_left (fun earlier n => earlier ++ [node_value xs earlier n]) ns [].

Definition evaluate (e : expression) (xs : list Z) : list Z := map (item_or 0 (node_values (nodes e) xs)) (roots e).

Inductive modular :=
  Convert | Sum | Difference | Negation | Product | Square | Half | Dot2 | Power (e : Z) | Polynomials (e : expression).

Definition results (p : Z) (m : modular) (xs : list Z) : list Z :=
  let x := item_or 0 xs in
  let '(a, b, c, d) := (x 0%N, x 1%N, x 2%N, x 3%N) in
  match m with
  | Convert => [a]
  | Sum => [a + b]
  | Difference => [a - b]
  | Negation => [- a]
  | Product => [a * b]
  | Square => [a * a]
  | Half => [a * half p]
  | Dot2 => [a * b + c * d]
  | Power e => [a ^ e]
  | Polynomials e => evaluate e xs
  end.

Inductive operation := Modular (m : modular) | Quotient (e : expression) (shift : N) | Less (limit : Z) | Choice | Swap.

(** * Contracts *)

Record contract := Contract { task : operation; inputs : list encoding; outputs : list encoding }.

Definition computes (p : Z) (c : contract) (ins outs : list number) : Prop :=
  let xs := map2 value (inputs c) ins in
  let ys := map2 value (outputs c) outs in
  let '(a, b, flag) := (item_or [] ins 0, item_or [] ins 1, item_or 0 xs 2) in
  match task c with
  | Modular m =>
      Forall2 (congruent p) (map2 (residue p) (outputs c) outs) (results p m (map2 (residue p) (inputs c) ins))
  | Quotient e shift => ys = map (fun x => x / pow2 shift) (evaluate e xs)
  | Less limit => ys = [if item_or 0 xs 0 <? limit then 1 else 0]
  | Choice => outs = if flag =? 0 then [a] else [b]
  | Swap => outs = if flag =? 0 then [a; b] else [b; a]
  end.

(** [run] gives [None] if the program does what has no meaning, such as to read a word that was never written. *)
Record function := Function { promise : contract; run : list number -> option (list number) }.

(** For all inputs within their bounds, the outputs are within theirs and equal the operation mod [p]. *)
Definition correct (p : Z) (f : function) : Prop :=
  forall ins, Forall2 within (inputs (promise f)) ins ->
  exists outs, run f ins = Some outs /\ Forall2 within (outputs (promise f)) outs /\ computes p (promise f) ins outs.

(** * Overlap *)

Definition same_storage (a b : encoding) : bool :=
  match held_in a, held_in b with
  | Scalar, Scalar | Bytes, Bytes => true
  | Struct m, Struct n => (m =? n)%N
  | _, _ => false
  end && (word_bits a =? word_bits b)%N && (length (limbs a) =? length (limbs b))%nat.

(** Whether a caller may pass one object for both. *)
Definition may_overlap (a b : encoding) : bool := match held_in a with Scalar => false | _ => same_storage a b end.
