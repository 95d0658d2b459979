(** Decides whether a number is within an encoding, and whether one encoding is within another. *)

From Limbsmith Require Export Formula Interval.

Definition fast_value (e : encoding) (n : number) : Z :=
  fold_right Z.add 0 (map2 (fun l x => shl x (weight l)) (limbs e) n).

Lemma fast_value_eq e n : fast_value e n = value e n.
Proof.
  unfold fast_value, value. revert n. induction (limbs e) as [| l ls IH]; intros [| x n]; trivial.
  cbn [map2 fold_right]. rewrite IH, shl_eq. ring.
Qed.

Definition member (e : encoding) (n : number) : bool :=
  all2 (fun l => has (bounds l)) (limbs e) n && has (value_bounds e) (fast_value e n).

Lemma member_true e n : member e n = true -> within e n.
Proof.
  intros [L%all2_true V%has_spec]%andb_prop. rewrite fast_value_eq in V. split; trivial.
  apply (Forall2_weaken _ _ _ _ L). intros l x. apply has_spec.
Qed.

(** Whether every number of [a] is one of [b], and stands for the same. *)
Definition subset (a b : encoding) : bool :=
  same_storage a b && (montgomery_bits a =? montgomery_bits b)%N && inside (value_bounds a) (value_bounds b)
  && all2 (fun l m => (weight l =? weight m)%N && inside (bounds l) (bounds m)) (limbs a) (limbs b).

Lemma subset_true p a b n : subset a b = true -> within a n -> within b n /\ residue p b n = residue p a n.
Proof.
  intros [[[_ M%N.eqb_eq]%andb_prop I]%andb_prop L%all2_true]%andb_prop [W V].
  enough (Forall2 (fun l x => contains (bounds l) x) (limbs b) n /\ value b n = value a n) as [B E].
  { unfold within, residue. rewrite E, M. eauto using inside_true. }
  clear - L W. unfold value. revert n W. induction L as [| l m ls ms [E%N.eqb_eq I]%andb_prop _ IH]; intros n W.
  - now split.
  - inversion_clear W as [| ? x ? xs X XS]. destruct (IH _ XS) as [B V]. cbn [map2 fold_right]. rewrite V, E.
    eauto using inside_true.
Qed.

(** The fully carried limbs of [v]. *)
Fixpoint carried (bits : N) (ls : list limb) (v : Z) : number :=
  match ls with
  | [] => []
  | l :: rest =>
      let size := match rest with [] => bits | above :: _ => N.min bits (weight above - weight l) end in
      read_limb l (Word bits (Z.land (shr v (weight l)) (shl 1 size - 1))) :: carried bits rest v
  end.

(** A contradiction proves anything, so each encoding must have a member. *)
Definition inhabited_encoding (e : encoding) : bool :=
  existsb (fun v => member e (carried (word_bits e) (limbs e) v)) [0; least (value_bounds e)].

Definition fits_word (bits : N) (l : limb) : bool :=
  inside (bounds l) (window (if least (bounds l) <? 0 then - shl 1 (bits - 1) else 0) bits).

Definition sensible (p : Z) (c : contract) : bool :=
  Z.odd p && (2 <? p) && forallb (fun e => forallb (fits_word (word_bits e)) (limbs e)) (inputs c ++ outputs c)
  && forallb inhabited_encoding (outputs c) && forallb inhabited_encoding (inputs c).

Lemma sensible_odd p c : sensible p c = true -> Z.odd p = true.
Proof. unfold sensible. intro. now conjuncts. Qed.

Lemma sensible_inhabited p c : sensible p c = true -> exists ins, Forall2 within (inputs c) ins.
Proof.
  intros [_ H]%andb_prop. induction (inputs c) as [| e l IH]; [eauto |].
  apply andb_prop in H as [(v & _ & M%member_true)%existsb_exists [ins I]%IH]. eauto.
Qed.

Local Transparent pow2.

Lemma half_inverts p k : Z.odd p = true -> congruent p (pow2 k * half p ^ Z.of_N k) 1.
Proof.
  intros [h ->]%Z.odd_spec. unfold pow2. rewrite <- Z.pow_mul_l.
  transitivity (1 ^ Z.of_N k); [apply congruent_pow | now rewrite Z.pow_1_l by apply N2Z.is_nonneg].
  apply (congruent_by 1). unfold half. rewrite <- (Z.div_unique_exact (2 * h + 1 + 1) 2 (h + 1)); lia.
Qed.

Global Opaque pow2.

Definition halve (p x : Z) : Z := Z.div2 (if Z.odd x then x + p else x).

Definition fast_residue (p : Z) (e : encoding) (n : number) : Z :=
  N.iter (montgomery_bits e) (halve p) (fast_value e n).

Lemma halve_congruent p x : Z.odd p = true -> congruent p (halve p x) (x * half p).
Proof.
  intro O. unfold halve. set (y := if Z.odd x then x + p else x).
  assert (Y : y = 2 * Z.div2 y).
  { rewrite (Z.div2_odd y) at 1. replace (Z.odd y) with false; [apply Z.add_0_r |].
    subst y. destruct (Z.odd x) eqn:X; [now rewrite Z.odd_add, X, O | easy]. }
  assert (X : congruent p y x) by (subst y; destruct (Z.odd x); [apply (congruent_by 1); ring | reflexivity]).
  pose proof (half_inverts p 1 O) as H. rewrite pow2_1, Z.pow_1_r in H.
  rewrite <- X. rewrite Y at 2. rewrite (Z.mul_comm 2), <- Z.mul_assoc, H. apply congruent_eq. ring.
Qed.

Lemma fast_residue_congruent p e n : Z.odd p = true -> congruent p (residue p e n) (fast_residue p e n).
Proof.
  intro O. unfold fast_residue, residue. rewrite fast_value_eq, Nnat.N2Nat.inj_iter, <- N_nat_Z.
  induction (N.to_nat (montgomery_bits e)) as [| k IH]; [apply congruent_eq, Z.mul_1_r |].
  rewrite Nat2Z.inj_succ, Z.pow_succ_r by apply Nat2Z.is_nonneg. cbn [Nat.iter nat_rect].
  rewrite (halve_congruent _ _ O). etransitivity; [| apply mul_congruent; [exact IH | reflexivity]]. apply congruent_eq.
  ring.
Qed.
