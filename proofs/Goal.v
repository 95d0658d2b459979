(** Builds the goal from the prime, the encodings and the operation, and shows it. *)

From Limbsmith Require Export Parameters Encodings Expansion.

Lemma describes_map {A} (f : encoding -> Z -> A) r es ns ps :
  describes r es ns ps -> map2 (fun e n => f e (value e n)) es ns = map (fun q => f (format q) (r (whole q))) ps.
Proof. induction 1; cbn; congruence. Qed.

Lemma describes_digits r es ns ps : describes r es ns ps -> ns = map (fun q => map r (digits q)) ps.
Proof. induction 1; cbn [map digits]; f_equal; trivial. Qed.

Fixpoint for_pairs {A B} (f : A -> B -> prover unit) (l : list A) (m : list B) : prover unit :=
  match l, m with [], [] => ret tt | a :: l, b :: m => f a b ;; for_pairs f l m | _, _ => fail end.

Lemma for_pairs_rule {A B} (Q : A -> B -> assertion) f : (forall P a b, ensures P (f a b) (fun _ => Q a b)) ->
  forall l m P, ensures P (for_pairs f l m) (fun _ r => Forall2 (fun a b => Q a b r) l m).
Proof.
  intro F. induction l; intros [| b m] P; cbn [for_pairs]; try apply fail_rule; [now return_ r |].
  next ? by F. eapply weaken_rule; [apply IHl |]. constructor; tauto.
Qed.

(** In the polynomials of an operation, the variable [key j] stands for argument [j]. *)
Definition formal (j : N) : option polynomial := Some [(of_Z 1, [key j])].

Definition arguments_at (xs : list Z) : valuation := fun x => item_or 0 xs (Pos.pred_N x).

Lemma formal_sound modulus e xs ps :
  apply_to modulus e formal = Some ps ->
  Forall2 (fun x p => congruent modulus x (eval (arguments_at xs) p)) (evaluate e xs) ps.
Proof.
  apply apply_to_sound. intros j p E. replace p with [(of_Z 1, [key j])] by now injection E.
  apply congruent_eq. evaluated. unfold arguments_at. rewrite N.pos_pred_succ. ring.
Qed.

Section Instantiate.
  (** Puts in the place of each argument the value of its input over [2^radix]. *)
  Context (radix : parameter -> N) (ins : list parameter).

  Fixpoint instantiate_term (c : coefficient) (m : monomial) : option term :=
    match m with
    | [] => Some (c, [])
    | x :: m =>
        do q <- item ins (Pos.pred_N x); do t <- instantiate_term c m; do c <- divide_pow2 (fst t) (radix q);
        Some (c, insert (whole q) (snd t))
    end.

  Definition instantiate (p : polynomial) : option polynomial :=
    option_map collect (traverse (fun t => instantiate_term (fst t) (snd t)) p).

  Context (modulus : Z) (r : valuation) (meaning : parameter -> Z).
  Context (Means : forall q, congruent modulus (r (whole q)) (pow2 (radix q) * meaning q)).

  Lemma instantiate_term_sound c m : forall t,
    instantiate_term c m = Some t ->
    congruent modulus (eval_term r t) (amount c * product (arguments_at (map meaning ins)) m).
  Proof.
    induction m as [| x m IH]; cbn [instantiate_term product]; [now intros t [= <-] |]. intro t.
    destruct (item ins _) as [q |] eqn:I; [| easy]. destruct (instantiate_term c m) as [s |]; [| easy].
    destruct (divide_pow2 _ _) eqn:D; intros [= <-]. rewrite Z.mul_shuffle3, <- (IH _ eq_refl).
    unfold arguments_at. rewrite (item_or_item _ _ _ (meaning q)) by now rewrite item_map, I.
    evaluated. rewrite (Means q), (divide_pow2_some _ _ _ D). apply congruent_eq. ring.
  Qed.

  Lemma instantiate_sound p q :
    instantiate p = Some q -> congruent modulus (eval r q) (eval (arguments_at (map meaning ins)) p).
  Proof.
    unfold instantiate. destruct (traverse _ _) as [l |] eqn:E; intros [= <-]. rewrite eval_collect. revert l E.
    induction p; cbn [traverse]; intros l E; succeeded E; [reflexivity |].
    apply add_congruent; [now apply instantiate_term_sound | auto].
  Qed.
End Instantiate.

Definition radix (q : parameter) : N := montgomery_bits (format q).

Section Goal.
  (** A congruence is scaled by [2^headroom], so that each division by a power of two is exact. *)
  Context (headroom : N) (p : Z) (ins : list parameter).

  Definition slack_in (out : parameter) (i : interval) : prover unit :=
    known <~ range_of (slack out) ;; require (inside known i).

  Definition show_congruent (out : parameter) (wanted : polynomial) : prover unit :=
    slack_in out (point 0) ;;
    right <~ need (instantiate radix ins (times_constant (scaled 1 (headroom + radix out)) wanted)) ;;
    show_zero (multiple_of p)
      (subtract (times_constant (scaled 1 headroom) (merge (slack out) [(of_Z 1, [whole out])])) right).

  Definition show_quotient (shift : N) (out : parameter) (dividend : polynomial) : prover unit :=
    slack_in out (window 0 shift) ;;
    right <~ need (instantiate (fun _ => 0%N) ins dividend) ;;
    show_zero (fun _ => false) (subtract (merge (slack out) [(scaled 1 shift, [whole out])]) right).

  Definition is_set (flag : parameter) : prover bool :=
    i <~ range (whole flag) ;; if inside i (point 0) then ret false else require (negb (has i 0)) ;; ret true.

  Definition show_copy (out source : parameter) : prover unit :=
    require (subset (format out) (format source) && subset (format source) (format out)) ;;
    require (all2 Pos.eqb (digits out) (digits source)).

  Definition show_goal (o : operation) (outs : list parameter) : prover unit :=
    match o, ins with
    | Modular m, _ =>
        e <~ need (expression_of p m) ;; wanted <~ need (apply_to p e formal) ;; for_pairs show_congruent outs wanted
    | Quotient e shift, _ => dividends <~ need (apply_to 0 e formal) ;; for_pairs (show_quotient shift) outs dividends
    | Less limit, [a] =>
        i <~ range (whole a) ;; require ((most i <? limit) || (limit <=? least i)) ;;
        for_pairs (fun out z => bounded (whole out) (point z)) outs [if most i <? limit then 1 else 0]
    | Choice, [a; b; flag] => on <~ is_set flag ;; for_pairs show_copy outs (if on then [b] else [a])
    | Swap, [a; b; flag] => on <~ is_set flag ;; for_pairs show_copy outs (if on then [b; a] else [a; b])
    | _, _ => fail
    end.

  Context (Odd : Z.odd p = true).

  Let residue_at (r : valuation) (q : parameter) : Z := r (whole q) * half p ^ Z.of_N (radix q).

  Lemma slack_in_rule P out i : ensures P (slack_in out i) (fun _ r => contains i (eval r (slack out))).
  Proof. unfold slack_in. next j. last u r. eapply inside_true; eassumption. Qed.

  Lemma cancel_pow2 k x : congruent p (pow2 k * x * half p ^ Z.of_N k) x.
  Proof. rewrite Z.mul_shuffle0, (half_inverts _ _ Odd). apply congruent_eq, Z.mul_1_l. Qed.

  Lemma show_congruent_rule P out wanted : ensures P (show_congruent out wanted) (fun _ r =>
    congruent p (residue_at r out) (eval (arguments_at (map (residue_at r) ins)) wanted)).
  Proof.
    unfold show_congruent. next ? by slack_in_rule. next right.
    eapply weaken_rule; [apply (show_zero_rule p), multiple_of_true |]. intros ? r [[_ S] I] Z.
    apply (instantiate_sound _ _ p r (residue_at r)) in I.
    2: { intro q. unfold residue_at. now rewrite Z.mul_assoc, cancel_pow2. }
    assert (E : eval r (slack out) = 0) by (destruct S; now apply Z.le_antisymm).
    rewrite eval_times_constant, amount_scaled, Z.mul_1_l in I.
    rewrite <- (cancel_pow2 (headroom + radix out) (eval _ wanted)), <- I.
    assert (R : congruent p (eval r right) (pow2 headroom * r (whole out))).
    { apply congruent_witness in Z as [k Z]. apply (congruent_by (- k)). revert Z. autorewrite with eval. rewrite E.
      evaluated. lia. }
    rewrite R, N2Z.inj_add, Z.pow_add_r, Z.mul_assoc, cancel_pow2 by apply N2Z.is_nonneg. reflexivity.
  Qed.

  Lemma show_quotient_rule shift P out dividend : ensures P (show_quotient shift out dividend) (fun _ r =>
    r (whole out) = eval (arguments_at (map (fun q => r (whole q)) ins)) dividend / pow2 shift).
  Proof.
    unfold show_quotient. next ? by slack_in_rule. next right.
    eapply weaken_rule; [now apply (show_zero_rule 0) |]. intros ? r [[_ S%window_spec] I] Z%congruent_0.
    apply (instantiate_sound _ _ 0 r (fun q => r (whole q))), congruent_0 in I as <-.
    2: { intro q. rewrite pow2_0. apply congruent_eq. ring. }
    apply (Z.div_unique_pos _ _ _ _ S). revert Z. autorewrite with eval. evaluated. lia.
  Qed.

  Lemma is_set_rule P flag : ensures P (is_set flag) (fun on r => (r (whole flag) =? 0) = negb on).
  Proof.
    unfold is_set. next i. destruct (inside _ _) eqn:E.
    - apply ret_rule. intros r [_ []%(inside_true _ _ _ E)]. now apply Z.eqb_eq, Z.le_antisymm.
    - next ?. apply ret_rule. intros r [[_ I%has_spec] H]. apply Z.eqb_neq. intro Z. now rewrite <- Z, I in H.
  Qed.

  Lemma show_copies_rule P outs sources : ensures P (for_pairs show_copy outs sources) (fun _ r =>
    map (fun q => map r (digits q)) outs = map (fun q => map r (digits q)) sources).
  Proof.
    eapply weaken_rule;
      [apply (for_pairs_rule (fun a b _ => digits a = digits b)) | intros ? r _ H; induction H; cbn; congruence].
    intros O a b. unfold show_copy. next ?. last u r. eauto using all2_eq, Peqb_true_eq.
  Qed.

  Lemma show_goal_rule P c outs : ensures P (show_goal (task c) outs) (fun _ r =>
    forall ns ms, describes r (inputs c) ns ins -> describes r (outputs c) ms outs -> computes p c ns ms).
  Proof.
    assert (Values : forall r es ns ps, describes r es ns ps -> map2 value es ns = map (fun q => r (whole q)) ps)
      by exact (describes_map (fun _ v => v)).
    assert (Residues : forall r es ns ps, describes r es ns ps -> map2 (residue p) es ns = map (residue_at r) ps)
      by exact (describes_map (fun e v => v * half p ^ Z.of_N (montgomery_bits e))).
    unfold computes, show_goal. destruct (task c).
    4-5: destruct ins as [| a [| b [| flag []]]]; try apply fail_rule; next on by is_set_rule;
      (eapply weaken_rule; [apply show_copies_rule |]); intros ? r [_ F] C ns ms I O;
      rewrite (Values _ _ _ _ I), (describes_digits _ _ _ _ O), (describes_digits _ _ _ _ I), C;
      change (item_or 0 _ 2) with (r (whole flag)); rewrite F; now destruct on.
    - next e. next wanted. eapply weaken_rule; [apply for_pairs_rule, show_congruent_rule |].
      intros ? r [[_ E] W] C ns ms I O.
      rewrite (Residues _ _ _ _ I), (Residues _ _ _ _ O), (expression_of_results _ _ _ _ E).
      generalize (formal_sound _ _ (map (residue_at r) ins) _ W). generalize (evaluate e (map (residue_at r) ins)).
      clear - C.
      induction C; intros xs X; inversion_clear X; constructor; auto. etransitivity; [| symmetry]; eassumption.
    - next dividends. eapply weaken_rule; [apply for_pairs_rule, show_quotient_rule |]. intros ? r [_ W] C ns ms I O.
      rewrite (Values _ _ _ _ I), (Values _ _ _ _ O). set (vs := map _ ins) in *.
      generalize (formal_sound _ _ vs _ W). generalize (evaluate e vs). clear - C.
      induction C; intros xs X; inversion_clear X as [| ? ? ? ? ->%congruent_0]; cbn [map]; f_equal; auto.
    - destruct ins as [| a []]; try apply fail_rule. next i. next ?.
      eapply weaken_rule; [apply for_pairs_rule; intros; apply bounded_rule |]. intros ? r [[_ []] E] C ns ms I O.
      rewrite (Values _ _ _ _ I), (Values _ _ _ _ O). change (item_or 0 _ 0) with (r (whole a)).
      inversion_clear C as [| ? ? ? ? [L M] N]. inversion_clear N. cbn [map]. f_equal. cbn [point least most] in L, M.
      destruct (Z.ltb_spec (most i) limit), (Z.ltb_spec (r (whole a)) limit); try apply Z.leb_le in E; lia.
  Qed.
End Goal.
