(** Small definitions that the specification uses and the standard library lacks. *)

From Coq Require Export ZArith Bool List.
Export ListNotations.
Global Open Scope Z_scope.

Definition pow2 (k : N) : Z := 2 ^ Z.of_N k.

Definition congruent (modulus a b : Z) : Prop := a mod modulus = b mod modulus.

Notation "'do' x <- a ; b" := (match a with Some x => b | None => None end)
  (at level 200, x pattern, a at level 100, b at level 200).

Definition is_some {A} (a : option A) : bool := if a then true else false.

Definition item {A} (l : list A) (i : N) : option A := nth_error l (N.to_nat i).

Definition item_or {A} (default : A) (l : list A) (i : N) : A := nth (N.to_nat i) l default.

Fixpoint indexed_from {A} (i : N) (l : list A) : list (N * A) :=
  match l with [] => [] | a :: l => (i, a) :: indexed_from (N.succ i) l end.

Definition indexed {A} : list A -> list (N * A) := indexed_from 0.

Fixpoint map2 {A B C} (f : A -> B -> C) (l : list A) (m : list B) : list C :=
  match l, m with a :: l, b :: m => f a b :: map2 f l m | _, _ => [] end.

(** [map], unless [f] fails for an item. *)
Fixpoint traverse {A B} (f : A -> option B) (l : list A) : option (list B) :=
  match l with [] => Some [] | a :: l => do b <- f a; do m <- traverse f l; Some (b :: m) end.

(** [fold_left], unless [f] fails at a step. *)
Fixpoint steps {S A} (f : S -> A -> option S) (l : list A) (s : S) : option S :=
  match l with [] => Some s | a :: l => do s <- f s a; steps f l s end.
