(** Turns an operation into polynomials. *)

From Limbsmith Require Export Contract Polynomial.

Definition expression_of (p : Z) (m : modular) : option expression :=
  let of_nodes ns := Some (Expression ns [N.pred (N.of_nat (length ns))]) in
  match m with
  | Convert => of_nodes [Argument 0]
  | Sum => of_nodes [Argument 0; Argument 1; Plus 0 1]
  | Difference => of_nodes [Argument 0; Argument 1; Minus 0 1]
  | Negation => of_nodes [Constant 0; Argument 0; Minus 0 1]
  | Product => of_nodes [Argument 0; Argument 1; Times 0 1]
  | Square => of_nodes [Argument 0; Times 0 0]
  | Half => of_nodes [Argument 0; Constant (half p); Times 0 1]
  | Dot2 => of_nodes [Argument 0; Argument 1; Argument 2; Argument 3; Times 0 1; Times 2 3; Plus 4 5]
  | Polynomials e => Some e
  | Power _ => None
  end.

Lemma expression_of_results p m e xs : expression_of p m = Some e -> results p m xs = evaluate e xs.
Proof. destruct m; intros [= <-]; reflexivity. Qed.

Definition in_order (i : N) (n : node) : bool :=
  match n with Plus a b | Minus a b | Times a b => (a <? i)%N && (b <? i)%N | _ => true end.

Lemma node_values_item ns xs i n :
  item ns i = Some n -> in_order i n = true -> item_or 0 (node_values ns xs) i = node_value xs (node_values ns xs) n.
Proof.
  unfold node_values. set (add := fun earlier n => earlier ++ [node_value xs earlier n]).
  assert (Grows : forall l start, exists more, fold_left add l start = start ++ more /\ length more = length l).
  { induction l as [| a l IH]; intro start; cbn [fold_left]; [exists []; now rewrite app_nil_r |].
    destruct (IH (add start a)) as (more & -> & L). unfold add. rewrite <- app_assoc. eexists. split; cbn; auto. cbn.
    auto. }
  intros (before & after & -> & I)%nth_error_split O. rewrite fold_left_app. cbn [fold_left].
  destruct (Grows before []) as (earlier & -> & L). cbn [app].
  destruct (Grows after (add earlier n)) as (more & -> & _).
  unfold add. rewrite <- app_assoc. unfold item_or at 1. rewrite <- I, <- L. cbn [app]. rewrite nth_middle.
  assert (Same : forall rest a, (a <? i)%N = true -> item_or 0 (earlier ++ rest) a = item_or 0 earlier a).
  { intros rest a A%N.ltb_lt. apply app_nth1. lia. }
  destruct n; trivial; apply andb_prop in O as []; cbn [node_value]; now rewrite !Same.
Qed.

Definition reduce_term (modulus : Z) (t : term) : term :=
  let c := shl (mantissa (fst t)) (exponent (fst t)) in
  if Z.abs c <? modulus then t else (of_Z (Z.rem c modulus), snd t).

(** Makes each coefficient smaller than [modulus], unless that is 0. *)
Definition reduce (modulus : Z) (p : polynomial) : polynomial :=
  fold_right (fun t => prepend (reduce_term modulus t)) [] p.

Lemma reduce_congruent modulus r p : congruent modulus (eval r (reduce modulus p)) (eval r p).
Proof.
  unfold reduce. induction p as [| t p IH]; [reflexivity |]. cbn [fold_right eval]. rewrite eval_prepend.
  apply add_congruent; trivial. unfold reduce_term. rewrite shl_eq. fold (amount (fst t)).
  destruct (_ <? _); [reflexivity |].
  evaluated. apply mul_congruent; [| reflexivity]. apply (congruent_by (- Z.quot (amount (fst t)) modulus)).
  pose proof (Z.quot_rem' (amount (fst t)) modulus). lia.
Qed.

Section Expand.
  (** [leaf] gives the polynomial of each argument, and of any other node at which to stop. *)
  Context (modulus : Z) (ns : list node) (leaf : N -> node -> option polynomial).

  Notation expander := (N -> table polynomial -> option (polynomial * table polynomial)).

  Definition expand_both (go : expander) (f : polynomial -> polynomial -> polynomial) (a b : N) memo :=
    do (p, memo) <- go a memo; do (q, memo) <- go b memo; Some (f p q, memo).

  Definition expand_once (go : expander) (n : node) : expander := fun i memo =>
    match leaf i n, n with
    | Some p, _ => Some (p, memo)
    | None, Argument _ => None
    | None, Constant c => Some ([(of_Z c, [])], memo)
    | None, Plus a b => expand_both go merge a b memo
    | None, Minus a b => expand_both go subtract a b memo
    | None, Times a b => expand_both go times_polynomial a b memo
    end.

  Fixpoint expand_node (fuel : nat) (i : N) (memo : table polynomial) : option (polynomial * table polynomial) :=
    match fuel, get memo (key i) with
    | O, _ => None
    | _, Some p => Some (p, memo)
    | S fuel, None =>
        do n <- item ns i;
        if in_order i n
        then do (p, memo) <- expand_once (expand_node fuel) n i memo;
             let p := reduce modulus p in Some (p, set memo (key i) p)
        else None
    end.

  Definition expand_root (i : N) : option polynomial := option_map fst (expand_node (length ns) i empty).

  Context (r : valuation) (xs : list Z).

  Let right (i : N) (p : polynomial) : Prop := congruent modulus (item_or 0 (node_values ns xs) i) (eval r p).

  Let remembers := every (fun k => right (Pos.pred_N k)).

  Let sound (go : expander) : Prop :=
    forall i memo p memo', go i memo = Some (p, memo') -> remembers memo -> right i p /\ remembers memo'.

  Context (Leaves : forall i n p, item ns i = Some n -> leaf i n = Some p -> right i p).

  Lemma expand_once_sound go n i memo p memo' : sound go -> item ns i = Some n -> in_order i n = true ->
    expand_once go n i memo = Some (p, memo') -> remembers memo -> right i p /\ remembers memo'.
  Proof.
    intros G I O. unfold expand_once. destruct (leaf i n) eqn:L; [intros [= <- <-]; eauto |].
    unfold right at 1. rewrite (node_values_item _ _ _ _ I O). destruct n; cbn [node_value]; [easy | | ..].
    { intros [= <- <-]. split; trivial. apply congruent_eq. evaluated. ring. }
    all: unfold expand_both; destruct (go a memo) as [[u first] |] eqn:A; [| easy].
    all: destruct (go b first) as [[v second] |] eqn:B; intros [= <- <-] [U [V M]%(G _ _ _ _ B)]%(G _ _ _ _ A).
    all: split; trivial; autorewrite with eval.
    - now apply add_congruent.
    - now apply sub_congruent.
    - now apply mul_congruent.
  Qed.

  Lemma expand_node_sound fuel : sound (expand_node fuel).
  Proof.
    induction fuel as [| fuel IH]; [easy |]. intros i memo p memo'. cbn [expand_node]. destruct (get memo _) eqn:K.
    { intros [= <- <-] M. split; trivial. apply M in K. now rewrite N.pos_pred_succ in K. }
    destruct (item ns i) eqn:I; [| easy]. destruct (in_order _ _) eqn:O; [| easy].
    destruct (expand_once _ _ _ _) as [[q later] |] eqn:E;
      intros [= <- <-] [Q M]%(expand_once_sound _ _ _ _ _ _ IH I O E).
    assert (right i (reduce modulus q)) by (unfold right; now rewrite reduce_congruent).
    split; trivial. apply every_set; trivial. now rewrite N.pos_pred_succ.
  Qed.

  Lemma expand_root_sound i p : expand_root i = Some p -> right i p.
  Proof.
    unfold expand_root. destruct (expand_node _ _ _) as [[] |] eqn:E; intros [= <-].
    apply (expand_node_sound _ _ _ _ _ E), every_empty.
  Qed.
End Expand.

(** The polynomial of each output of [e], given one for each argument. *)
Definition apply_to (modulus : Z) (e : expression) (argument : N -> option polynomial) : option (list polynomial) :=
  traverse (expand_root modulus (nodes e) (fun _ n => match n with Argument j => argument j | _ => None end)) (roots e).

Lemma apply_to_sound modulus e argument r xs ps :
  (forall j p, argument j = Some p -> congruent modulus (item_or 0 xs j) (eval r p)) ->
  apply_to modulus e argument = Some ps -> Forall2 (fun x p => congruent modulus x (eval r p)) (evaluate e xs) ps.
Proof.
  intro A. unfold apply_to, evaluate. revert ps.
  induction (roots e); cbn [traverse map]; intros ps H; succeeded H; constructor; auto.
  eapply expand_root_sound; [| eassumption]. intros i [] q I; try easy. rewrite (node_values_item _ _ _ _ I eq_refl).
  apply A.
Qed.
