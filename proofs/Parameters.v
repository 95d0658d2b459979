(** The two ends of a path: variables for the inputs, and the outputs within their bounds. *)

From Limbsmith Require Export Execute.

(** An input or an output. [slack] is what a hint says that an output leaves out of its value. *)
Record parameter := Operand { format : encoding; digits : list var; whole : var; slack : polynomial }.

Inductive describes (r : valuation) : list encoding -> list number -> list parameter -> Prop :=
| describes_none : describes r [] [] []
| describes_more e ds w slack es ns ps :
    r w = value e (map r ds) -> describes r es ns ps ->
    describes r (e :: es) (map r ds :: ns) (Operand e ds w slack :: ps).

Definition weighted_sum (e : encoding) (ds : list var) : polynomial :=
  collect (map2 (fun l x => (scaled 1 (weight l), [x])) (limbs e) ds).

Lemma eval_weighted_sum r e ds : eval r (weighted_sum e ds) = value e (map r ds).
Proof.
  unfold weighted_sum, value. rewrite eval_collect. revert ds.
  induction (limbs e) as [| l ls IH]; intros [| x ds]; trivial.
  cbn [map map2 fold_right eval]. rewrite IH. evaluated. ring.
Qed.

(** * Entry *)

Definition new_limbs (ls : list limb) : prover (list var) := for_each (fun l => free [] (bounds l)) ls.

Lemma new_limbs_rule ls n :
  Forall2 (fun l x => contains (bounds l) x) ls n -> forall P, ensures P (new_limbs ls) (fun ds r => map r ds = n).
Proof.
  unfold new_limbs. induction 1 as [| l x ls n X _ IH]; intro P; cbn [for_each]; [now return_ r |].
  next d by (free_rule (fun _ => x)); trivial. next ds by IH. return_ r. cbn. congruence.
Qed.

Definition new_input (e : encoding) : prover parameter :=
  ds <~ new_limbs (limbs e) ;; w <~ ghost (weighted_sum e ds) ;; narrow w (value_bounds e) ;; spread w ;;
  ret (Operand e ds w []).

Lemma new_inputs_rule es ns :
  Forall2 within es ns -> forall P, ensures P (for_each new_input es) (fun ps r => describes r es ns ps).
Proof.
  induction 1 as [| e n es ns [L V] _ IH]; intro P; cbn [for_each]; [return_ r; constructor |].
  apply bind_rule with (Q := fun p r => exists ds w, p = Operand e ds w [] /\ map r ds = n /\ r w = value e (map r ds)).
  - unfold new_input. next ds by (new_limbs_rule _ _ L). next w.
    next ? by narrow_rule; [intros r [[_ D] ->]; now rewrite eval_weighted_sum, D |].
    next ?. return_ r. rewrite eval_weighted_sum in *. eauto.
  - intro p. next ps by IH. apply ret_rule. intros r [[_ (ds & w & -> & <- & W)] D]. now constructor.
Qed.

Definition words_of (p : parameter) : list symbol := map (pair (word_bits (format p))) (digits p).

Lemma describes_words r es ns ps :
  describes r es ns ps -> map2 (fun e => map (word_of (word_bits e))) es ns = map (map (word_at r)) (map words_of ps).
Proof. induction 1; cbn [map2 map]; f_equal; trivial. unfold words_of. now rewrite !map_map. Qed.

Definition new_table (l : local) : prover (list symbol) :=
  match l with Table bits words => ds <~ for_each number_of words ;; ret (map (pair bits) ds) | _ => ret [] end.

Lemma new_tables_rule P ls :
  ensures P (for_each new_table ls) (fun ts r => map table_words ls = map (map (word_at r)) ts).
Proof.
  eapply weaken_rule; [apply (for_each_rule (fun l t r => table_words l = map (word_at r) t)) |].
  2: { intros ts r _ H. induction H; cbn; congruence. }
  intros [] _; cbn [new_table table_words]; try now return_ r.
  next ds by (for_each_rule (fun z x r => r x = z)); [intros; apply number_of_rule |].
  apply ret_rule. intros r [_ H]. induction H; cbn [map]; subst; f_equal; trivial.
Qed.

Lemma on_entry_map {A B} (f : A -> B) arguments tables a :
  on_entry (map (map f) arguments) (map (map f) tables) a = map f (on_entry arguments tables a).
Proof. destruct a; trivial; apply (map_nth (map f) _ []). Qed.

(** * Exit *)

Section Exit.
  Context (p : path).

  Definition bounded (x : var) (i : interval) : prover unit := known <~ range x ;; require (inside known i).

  Definition final_limb (o : N) (l : N * limb) : prover var :=
    s <~ need (cell p (Output o) (fst l)) ;;
    x <~ (if least (bounds (snd l)) <? 0 then as_signed s else as_unsigned s) ;;
    bounded x (bounds (snd l)) ;; ret x.

  Definition final_output (o : N * encoding) : prover parameter :=
    ds <~ for_each (final_limb (fst o)) (indexed (limbs (snd o))) ;;
    w <~ ghost (weighted_sum (snd o) ds) ;; bounded w (value_bounds (snd o)) ;;
    ret (Operand (snd o) ds w (entries (dropped p) (key (fst o)))).

  Context (m : machine).

  Lemma bounded_rule P x i : ensures P (bounded x i) (fun _ r => contains i (r x)).
  Proof. unfold bounded. next j. last u r. eapply inside_true; eassumption. Qed.

  Hint Resolve bounded_rule : rules.

  Lemma final_limb_rule P o l : ensures P (final_limb o l) (fun x r => cells_agree r p m ->
    (do w <- stored m (Output o) (fst l); Some (read_limb (snd l) w)) = Some (r x) /\ contains (bounds (snd l)) (r x)).
  Proof.
    unfold final_limb, read_limb. next s. destruct (_ <? 0); next x; next ?; return_ r; intros ->; (split; [| trivial]);
      replace (cell _ _ _) with (Some s); cbn [option_map]; congruence.
  Qed.

  Let is_output (o : N * encoding) (q : parameter) (r : valuation) : Prop := cells_agree r p m ->
    let n := map r (digits q) in
    read_output m o = Some n /\ within (snd o) n /\ format q = snd o /\ r (whole q) = value (snd o) n.

  Lemma final_output_rule P o : ensures P (final_output o) (is_output o).
  Proof.
    unfold final_output. next ds by for_each_rule; [intros l _; apply final_limb_rule |]. next w. next ?.
    apply ret_rule. intros r [[[_ L] W] B] C. rewrite eval_weighted_sum in W. cbn [digits whole format]. cbv zeta.
    enough (read_output m o = Some (map r ds) /\ Forall2 (fun l x => contains (bounds l) x) (limbs (snd o)) (map r ds)).
    { unfold within. rewrite <- W. tauto. }
    clear W. revert ds L. unfold read_output, indexed. generalize 0%N.
    induction (limbs (snd o)) as [| l ls IH]; intros i ds L; inversion_clear L as [| ? x ? xs X XS];
      [repeat constructor |].
    cbn [indexed_from traverse map]. destruct (X C) as [-> ?], (IH _ _ XS) as [-> ?]. auto.
  Qed.

  Lemma final_outputs_rule P es : ensures P (for_each final_output (indexed es)) (fun qs r => cells_agree r p m ->
    exists outs, traverse (read_output m) (indexed es) = Some outs /\ Forall2 within es outs /\ describes r es outs qs).
  Proof.
    eapply weaken_rule; [apply for_each_rule; intros o _; apply final_output_rule |]. intros qs r _ L C.
    revert qs L. unfold indexed. generalize 0%N.
    induction es as [| e es IH]; intros i qs L; inversion_clear L as [| ? [] ? rest Q QS];
      [exists []; repeat constructor |].
    cbn [indexed_from traverse]. destruct (Q C) as (-> & W & E & V), (IH _ _ QS) as (outs & -> & WS & D).
    cbn in E. subst. eexists. split; [reflexivity |]. split; now constructor.
  Qed.
End Exit.
