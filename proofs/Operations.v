(** The rule for each operation with one result. *)

From Limbsmith Require Export Words.

Section Operations.
  Context (lookup : name -> option symbol) (fetch : array -> index -> option symbol).

  (** A variable that is congruent to the value mod [2^bits]. *)
  Definition loosely (bits : N) (v : name) : prover var :=
    s <~ need (lookup v) ;; require (bits <=? fst s)%N ;; ret (snd s).

  (** A variable that equals the word. *)
  Definition exactly (v : name) : prover var := s <~ need (lookup v) ;; as_unsigned s.

  Definition remainder (x : var) (bits : N) : prover var := parts <~ split_at x bits ;; ret (fst parts).

  Definition quotient (x : var) (bits : N) : prover var := parts <~ split_at x bits ;; ret (snd parts).

  (** Drops the bits from [bits] up, if there may be any. *)
  Definition clip (x : var) (bits : N) : prover var :=
    i <~ range x ;; if most i <? shl 1 bits then ret x else remainder x bits.

  Definition prove_or (bits : N) (a b : name) : prover var :=
    high <~ need (lookup a) ;; require (bits <=? fst high)%N ;; low <~ exactly b ;; i <~ range low ;;
    let k := N.size (Z.to_N (most i)) in
    require (inside i (window 0 k)) ;; show_multiple (snd high) k ;; define [(of_Z 1, [snd high]); (of_Z 1, [low])].

  Definition prove_mask (a : name) : prover var :=
    s <~ need (lookup a) ;;
    if (fst s =? 1)%N then bit <~ as_unsigned s ;; define [(of_Z (-1), [bit])]
    else x <~ as_signed s ;; quotient x (fst s - 1).

  Definition prove_select (bits : N) (mask a b : name) : prover var :=
    x <~ loosely bits mask ;; s <~ need (lookup mask) ;; require (fst s =? bits)%N ;; i <~ range x ;;
    z <~ need (only i) ;;
    if z =? 0 then loosely bits b else require ((z =? -1) || (z =? shl 1 bits - 1)) ;; loosely bits a.

  Definition prove_op (bits : N) (o : op) : prover var :=
    match o with
    | Const word => number_of word
    | Load a i => s <~ need (fetch a i) ;; require (bits <=? fst s)%N ;; ret (snd s)
    | AddLow a b => x <~ loosely bits a ;; y <~ loosely bits b ;; define [(of_Z 1, [x]); (of_Z 1, [y])]
    | SubLow a b => x <~ loosely bits a ;; y <~ loosely bits b ;; define [(of_Z 1, [x]); (of_Z (-1), [y])]
    | MulLow a b => x <~ loosely bits a ;; y <~ loosely bits b ;; define [(of_Z 1, [x; y])]
    | ShiftLeft a count =>
        require (count <=? bits)%N ;; x <~ loosely (bits - count) a ;; kept <~ clip x (bits - count) ;;
        define [(scaled 1 count, [kept])]
    | ShiftRight a count => x <~ exactly a ;; quotient x count
    | ShiftRightSigned a count => s <~ need (lookup a) ;; x <~ as_signed s ;; quotient x count
    | Low a count => x <~ loosely count a ;; remainder x count
    | Or a b => prove_or bits a b
    | ZeroExtend a => exactly a
    | SignExtend a => s <~ need (lookup a) ;; as_signed s
    | Truncate a => loosely bits a
    | NonZero a =>
        s <~ need (lookup a) ;; x <~ as_unsigned s ;;
        raised <~ define [(of_Z 1, [x]); (of_Z (shl 1 (fst s) - 1), [])] ;; quotient raised (fst s)
    | Mask a => prove_mask a
    | Select mask a b => prove_select bits mask a b
    end.

  Context (actual : name -> word) (actual_fetch : array -> index -> option word).

  Definition values_agree (r : valuation) : Prop := forall v s, lookup v = Some s -> actual v = word_at r s.

  Notation u v := (unsigned (actual v)).

  Lemma loosely_rule P bits v :
    ensures P (loosely bits v) (fun x r => values_agree r -> congruent (pow2 bits) (u v) (r x)).
  Proof. unfold loosely. next s. next ?. return_ r. intro V. rewrite (V v s) by trivial. now apply word_congruent. Qed.

  Lemma exactly_rule P v : ensures P (exactly v) (fun x r => values_agree r -> r x = u v).
  Proof. unfold exactly. next s. last x r. intro V. now rewrite (V v s). Qed.

  Lemma remainder_rule P x bits : ensures P (remainder x bits) (fun y r => r y = r x mod pow2 bits).
  Proof. unfold remainder. next parts. now return_ r. Qed.

  Lemma quotient_rule P x bits : ensures P (quotient x bits) (fun y r => r y = r x / pow2 bits).
  Proof. unfold quotient. next parts. now return_ r. Qed.

  Hint Resolve loosely_rule exactly_rule remainder_rule quotient_rule : rules.

  Lemma clip_rule P x bits : ensures P (clip x bits) (fun y r => congruent (pow2 bits) (r x) (r y)).
  Proof.
    unfold clip. next i. destruct (_ <? _); [now return_ r |].
    eapply weaken_rule; [apply remainder_rule |]. intros y r _ ->. symmetry. apply congruent_mod.
  Qed.

  (** Uses every fact about the valuation [r] that waits for its agreement [V] with the actual values. *)
  Ltac agree V := repeat match goal with H : values_agree _ -> _ |- _ => specialize (H V) end.

  (** Replaces the variable [y] by what it was defined as. *)
  Ltac unfold_var r y := match goal with H : r y = _ |- _ => rewrite H; evaluated end.

  Lemma prove_or_rule P bits a b :
    ensures P (prove_or bits a b) (fun y r => values_agree r -> congruent (pow2 bits) (Z.lor (u a) (u b)) (r y)).
  Proof.
    unfold prove_or. next high. next ?. next low. next i. cbv zeta. generalize (N.size (Z.to_N (most i))). intro k.
    next ?. next ?. last y r. intro V. agree V. unfold_var r y. replace (u b) with (r low).
    rewrite (V a high) by trivial.
    cbn [word_at word_of unsigned].
    rewrite (or_is_sum _ _ _ k); [| trivial | eapply (window_spec 0), inside_true; eassumption].
    rewrite congruent_narrow by now apply N.leb_le. apply congruent_eq. ring.
  Qed.

  Lemma prove_mask_rule P a :
    ensures P (prove_mask a) (fun y r => values_agree r -> r y = if signed (actual a) <? 0 then -1 else 0).
  Proof.
    unfold prove_mask. next s. destruct (N.eqb_spec (fst s) 1) as [E |]; next x; last y r; intro V;
      rewrite (V a s) by trivial; unfold_var r y.
    - unfold_var r x. unfold signed. pose proof (word_bound r s) as B. change (width (word_at r s)) with (fst s).
      rewrite E, pow2_1 in *. change (1 - 1)%N with 0%N. rewrite pow2_0.
      now assert (unsigned (word_at r s) = 0 \/ unsigned (word_at r s) = 1) as [-> | ->] by (clear - B; lia).
    - replace (signed _) with (r x). now apply sign_quotient.
  Qed.

  Lemma prove_select_rule P bits mask a b : ensures P (prove_select bits mask a b) (fun y r =>
    values_agree r -> congruent (pow2 bits) (Z.lor (Z.land (u mask) (u a)) (Z.land (Z.lnot (u mask)) (u b))) (r y)).
  Proof.
    unfold prove_select. next x. next s. next ?. next i. next z.
    apply strengthen_rule with (O := fun r => values_agree r -> u mask = z mod pow2 bits).
    2: { intros r [[[[[_ C] S] W%N.eqb_eq] I] O] V. rewrite <- (only_some _ _ _ O I), <- (C V), (V _ _ S), <- W.
         symmetry. apply Z.mod_small, word_bound. }
    destruct (Z.eqb_spec z 0) as [-> |].
    - eapply weaken_rule; [apply loosely_rule |]. intros y r M C V. rewrite (M V), Zmod_0_l, Z.land_0_l, Z.land_m1_l.
      exact (C V).
    - next ?. eapply weaken_rule; [apply loosely_rule |]. intros y r [M E] C V. rewrite (M V).
      replace (z mod pow2 bits) with (-1 mod pow2 bits); [etransitivity; [apply select_set | exact (C V)] |].
      apply orb_prop in E as [->%Z.eqb_eq | ->%Z.eqb_eq]; trivial. apply (congruent_by (-1)). rewrite shl_eq. ring.
  Qed.

  Hint Resolve clip_rule prove_or_rule prove_mask_rule prove_select_rule : rules.

  Lemma prove_op_rule P bits o : ensures P (prove_op bits o) (fun y r =>
    values_agree r -> (forall a i s, fetch a i = Some s -> actual_fetch a i = Some (word_at r s)) ->
    exists x, operate actual actual_fetch o = Some x /\ congruent (pow2 bits) x (r y)).
  Proof.
    destruct o; cbn [prove_op operate]; onward; (last y r || return_ r); intros V M; agree V;
      try (erewrite M by eassumption); eexists; (split; [reflexivity |]);
      try match goal with L : lookup ?v = Some _ |- _ => rewrite (V _ _ L) end;
      try (apply congruent_eq; congruence); trivial; try unfold_var r y.
    - now apply word_congruent.
    - etransitivity; [apply add_congruent; eassumption | apply congruent_eq; ring].
    - etransitivity; [apply sub_congruent; eassumption | apply congruent_eq; ring].
    - etransitivity; [apply mul_congruent; eassumption | apply congruent_eq; ring].
    - match goal with |- context [r ?kept] =>
        destruct (congruent_witness (pow2 (bits - count)) (u a) (r kept)) as [k ->]; [etransitivity; eassumption |] end.
      apply (congruent_by k). rewrite (pow2_split count bits) by now apply N.leb_le. ring.
    - apply congruent_eq. rewrite <- (nonzero_carries _ _ (word_bound _ _)). f_equal.
      repeat match goal with H : r _ = _ |- _ => rewrite H; evaluated end. rewrite shl_eq. ring.
  Qed.
End Operations.
