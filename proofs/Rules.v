(** The ways to add a variable or a fact. *)

From Limbsmith Require Export NormalForm Prover.

Definition range (x : var) : prover interval := f <~ current ;; need (get (ranges f) x).

Lemma range_rule P x : ensures P (range x) (fun i r => contains i (r x)).
Proof. unfold range. next f. last i r. eapply (ranges_hold f); eassumption. Qed.

Definition range_of (p : polynomial) : prover interval := f <~ current ;; need (range_in f p).

Lemma range_of_rule P p : ensures P (range_of p) (fun i r => contains i (eval r p)).
Proof. unfold range_of. next f. last i r. eapply range_in_holds; eassumption. Qed.

Global Hint Resolve range_rule range_of_rule : rules.

(** Records that [x] lies in [i], which the caller has shown. *)
Definition narrow (x : var) (i : interval) : prover unit :=
  old <~ range x ;; let i := meet old i in if most i <? least i then unreachable else update (set_range x i).

Lemma narrow_rule (P : assertion) x i : (forall r, P r -> contains i (r x)) -> ensures P (narrow x i) (fun _ _ => True).
Proof.
  intro H. unfold narrow. next old. cbv zeta. destruct (Z.ltb_spec (most (meet old i)) (least (meet old i))).
  - apply absurd_rule. assume r. destruct (meet_contains old i (r x)); auto. lia.
  - apply update_rule. assume r. intros. apply set_range_holds; auto using meet_contains.
Qed.

(** A variable of which only [i] is known. *)
Definition free (sources : list var) (i : interval) : prover var :=
  x <~ fresh false sources ;; update (set_range x i) ;; ret x.

Lemma free_rule (g : valuation -> Z) (P : assertion) sources i :
  (forall r s, (forall x, In x sources -> r x = s x) -> g r = g s) -> (forall r, P r -> contains i (g r)) ->
  ensures P (free sources i) (fun x r => r x = g r).
Proof.
  intros G H. unfold free. next x by (fresh_rule g); trivial. next ? by update_rule; [| now return_ r].
  intros r [? E] f F. apply set_range_holds; trivial. rewrite E. auto.
Qed.

Definition number_of (z : Z) : prover var := free [] (point z).

Lemma number_of_rule P z : ensures P (number_of z) (fun x r => r x = z).
Proof. apply (free_rule (fun _ => z)); trivial. split; reflexivity. Qed.

Definition name_sum (ghost : bool) (p : polynomial) : prover var :=
  i <~ range_of p ;; x <~ fresh ghost (variables p) ;; update (fun f => set_origin x (Defined p) (set_range x i f)) ;;
  ret x.

Lemma name_sum_rule P ghost p : ensures P (name_sum ghost p) (fun x r => r x = eval r p).
Proof.
  unfold name_sum. next i. next x by (fresh_rule (fun r => eval r p)); [auto using eval_local |].
  eapply bind_rule; [apply update_rule | intro; now return_ r].
  assume r. intros. apply set_origin_holds; trivial. apply set_range_holds; congruence.
Qed.

Global Hint Resolve number_of_rule name_sum_rule : rules.

(** A variable that equals [p]. *)
Definition define (p : polynomial) : prover var :=
  f <~ current ;;
  match simplify f p with
  | [] => number_of 0
  | [(c, [])] => number_of (shl (mantissa c) (exponent c))
  | [(c, [x])] as p => if same_coefficient c (of_Z 1) then ret x else name_sum false p
  | p => name_sum false p
  end.

Lemma define_rule P p : ensures P (define p) (fun x r => r x = eval r p).
Proof.
  unfold define. next f. apply weaken_rule with (Q := fun x r => r x = eval r (simplify f p)).
  2: { intros x r [_ F] ->. now apply simplify_holds. }
  destruct (simplify f p) as [| [c [| x []]] []]; try apply name_sum_rule.
  - apply number_of_rule.
  - last x r. evaluated. rewrite shl_eq in *. unfold amount. lia.
  - destruct (same_coefficient _ _) eqn:E; [| apply name_sum_rule]. apply same_coefficient_true in E as ->.
    return_ r. evaluated. ring.
Qed.

(** A variable for the proof alone that equals [p]. *)
Definition ghost (p : polynomial) : prover var :=
  f <~ current ;;
  match known_sum f p with
  | Some x => i <~ range_of p ;; narrow x i ;; ret x
  | None => x <~ name_sum true p ;; update (add_sum p x) ;; ret x
  end.

Lemma ghost_rule P p : ensures P (ghost p) (fun x r => r x = eval r p).
Proof.
  unfold ghost. next f. destruct (known_sum f p) as [x |] eqn:E.
  - next i. next ? by narrow_rule; [assume r; erewrite (@known_sum_holds f r) by eassumption; trivial |].
    return_ r. eapply known_sum_holds; eassumption.
  - next x. next ? by update_rule; [| now return_ r]. assume r. intros. now apply add_sum_holds.
Qed.

Global Hint Resolve define_rule ghost_rule : rules.

(** The remainder and the quotient of [x] by [2^bits], rounding down. *)
Definition split_at (x : var) (bits : N) : prover (var * var) :=
  i <~ range x ;; f <~ current ;;
  match known_split f x bits with
  | Some parts => narrow (snd parts) (shift_right i bits) ;; ret parts
  | None =>
      q <~ free [x] (shift_right i bits) ;;
      rest <~ define [(of_Z 1, [x]); (scaled (-1) bits, [q])] ;;
      narrow rest (window 0 bits) ;;
      update (fun f => add_split x (bits, (rest, q)) (set_origin q (QuotientOf x bits rest) f)) ;;
      ret (rest, q)
  end.

Lemma split_rule P x bits :
  ensures P (split_at x bits) (fun parts r => r (fst parts) = r x mod pow2 bits /\ r (snd parts) = r x / pow2 bits).
Proof.
  unfold split_at. next i. next f. destruct (known_split f x bits) as [parts |] eqn:E.
  - next ? by narrow_rule; [assume r | return_ r; eapply known_split_holds; eassumption].
    edestruct (@known_split_holds f r) as [_ ->]; eauto using shift_right_contains.
  - next q by (free_rule (fun r => r x / pow2 bits)).
    { intros r s H. rewrite H; [trivial | now left]. }
    { assume r. now apply shift_right_contains. }
    next rest. apply strengthen_rule with (O := fun r => split_holds r x bits (rest, q)).
    2: { intros r [[_ Q] R]. split; trivial. cbn [fst].
         rewrite R, Zmod_eq_full, <- Q by (pose proof (pow2_pos bits); lia).
         evaluated. ring. }
    next ? by narrow_rule.
    { intros r [R _]. cbn [fst] in R. rewrite R. apply window_spec, Z.mod_pos_bound, pow2_pos. }
    next ? by update_rule; [| now return_ r]. intros r [S _] g G. apply add_split_holds; trivial.
    apply set_origin_holds; trivial. destruct S as [R Q]. cbn in *. rewrite R, Q. apply Z_div_mod_eq_full.
Qed.

(** A polynomial that equals [p] but for negligible terms, and in which nothing can be substituted. *)
Definition expand (negligible : coefficient -> bool) (p : polynomial) : prover polynomial :=
  f <~ current ;; n <~ variable_count ;; need (normal_form negligible f (Pos.size_nat (40 * n + 2000)) p).

Lemma expand_rule modulus P negligible p : (forall c, negligible c = true -> (modulus | amount c)) ->
  ensures P (expand negligible p) (fun q r => congruent modulus (eval r p) (eval r q)).
Proof. intro N. unfold expand. next f. next n. last q r. eapply normal_form_holds; eassumption. Qed.

Definition show_zero (negligible : coefficient -> bool) (p : polynomial) : prover unit :=
  q <~ expand negligible p ;; match q with [] => ret tt | _ => fail end.

Lemma show_zero_rule modulus P negligible p : (forall c, negligible c = true -> (modulus | amount c)) ->
  ensures P (show_zero negligible p) (fun _ r => congruent modulus (eval r p) 0).
Proof. intro N. unfold show_zero. next [] by expand_rule; [exact N | now return_ r | apply fail_rule]. Qed.

Definition show_multiple (x : var) (bits : N) : prover unit :=
  show_zero (fun c => is_some (divide_pow2 c bits)) [(of_Z 1, [x])].

Lemma show_multiple_rule P x bits : ensures P (show_multiple x bits) (fun _ r => r x mod pow2 bits = 0).
Proof.
  eapply weaken_rule; [apply (show_zero_rule (pow2 bits)) |].
  - intro c. destruct (divide_pow2 c bits) eqn:E; [intros _ | easy]. eexists. eapply divide_pow2_some, E.
  - intros ? r _. evaluated. now rewrite Z.mul_1_l, Z.mul_1_r, Z.add_0_r.
Qed.

Global Hint Resolve split_rule show_multiple_rule : rules.

(** Proves that [x] is a multiple of [2^bits], and records that dividing it leaves nothing. *)
Definition divide_exactly (x : var) (bits : N) : prover unit :=
  show_multiple x bits ;; parts <~ split_at x bits ;; update (add_vanished (fst parts) bits) ;;
  narrow (fst parts) (point 0).

Lemma divide_exactly_rule P x bits : ensures P (divide_exactly x bits) (fun _ _ => True).
Proof.
  unfold divide_exactly. next ?. next parts. next ? by update_rule; [auto using add_vanished_holds |].
  apply narrow_rule. assume r. replace (r (fst parts)) with 0 by congruence. now split.
Qed.

Global Hint Resolve divide_exactly_rule : rules.
