(** From machine words to integers. A word is only congruent to its variable, until an operation looks at it. *)

From Limbsmith Require Export Kernel Rules.

(** A width, and a variable that is congruent to the word. *)
Definition symbol := (N * var)%type.

Definition word_at (r : valuation) (s : symbol) : word := word_of (fst s) (r (snd s)).

(** The integer congruent to [x] in the [2^bits] from [start] up. *)
Definition wrap (x : var) (start : Z) (bits : N) : prover var :=
  i <~ range x ;;
  if inside i (window start bits) then ret x else
  raised <~ define [(of_Z 1, [x]); (of_Z (- start), [])] ;;
  parts <~ split_at raised bits ;;
  define [(of_Z 1, [fst parts]); (of_Z start, [])].

Lemma wrap_rule P x start bits : ensures P (wrap x start bits) (fun y r => r y = (r x - start) mod pow2 bits + start).
Proof.
  unfold wrap. next i. destruct (inside _ _) eqn:E.
  - apply ret_rule. intros r [_ I]. apply (inside_true _ _ _ E), window_spec in I. rewrite Z.mod_small; lia.
  - next raised. next parts. eapply weaken_rule; [apply define_rule |]. intros y r [[_ R] [M _]] ->.
    replace (r x - start) with (r raised) by (rewrite R; evaluated; ring). rewrite <- M. evaluated. ring.
Qed.

Definition as_unsigned (s : symbol) : prover var := wrap (snd s) 0 (fst s).

Lemma as_unsigned_rule P s : ensures P (as_unsigned s) (fun y r => r y = unsigned (word_at r s)).
Proof. eapply weaken_rule; [apply wrap_rule |]. intros y r _ ->. now rewrite Z.sub_0_r, Z.add_0_r. Qed.

Lemma signed_eq bits x :
  (0 < bits)%N -> signed (word_of bits x) = (x + pow2 (bits - 1)) mod pow2 bits - pow2 (bits - 1).
Proof.
  intro B. unfold signed. cbn [word_of width unsigned]. rewrite <- Zplus_mod_idemp_l.
  pose proof (Z.mod_pos_bound x _ (pow2_pos bits)) as M. revert M. generalize (x mod pow2 bits). intro u.
  rewrite (pow2_split 1 bits), pow2_1 by lia. generalize (pow2 (bits - 1)). intros h M. destruct (Z.ltb_spec u h).
  - rewrite Z.mod_small; lia.
  - rewrite <- (Z.mod_unique_pos (u + h) (2 * h) 1 (u - h)); lia.
Qed.

Definition as_signed (s : symbol) : prover var := require (0 <? fst s)%N ;; wrap (snd s) (- shl 1 (fst s - 1)) (fst s).

Lemma as_signed_rule P s :
  ensures P (as_signed s) (fun y r => r y = signed (word_at r s) /\ - pow2 (fst s - 1) <= r y < pow2 (fst s - 1)).
Proof.
  unfold as_signed. next ?. eapply weaken_rule; [apply wrap_rule |]. intros y r [_ B%N.ltb_lt] ->.
  unfold word_at. rewrite signed_eq, shl_eq, Z.mul_1_l, Z.sub_opp_r by trivial. split; trivial.
  pose proof (Z.mod_pos_bound (r (snd s) + pow2 (fst s - 1)) _ (pow2_pos (fst s))) as M.
  pose proof (pow2_split 1 (fst s)) as H. rewrite pow2_1 in H. lia.
Qed.

Global Hint Resolve as_unsigned_rule as_signed_rule : rules.

Lemma word_bound r s : 0 <= unsigned (word_at r s) < pow2 (fst s).
Proof. apply Z.mod_pos_bound, pow2_pos. Qed.

Lemma word_congruent r s bits : (bits <=? fst s)%N = true -> congruent (pow2 bits) (unsigned (word_at r s)) (r (snd s)).
Proof. intros H%N.leb_le. now apply congruent_narrow. Qed.

Lemma same_word bits x y : congruent (pow2 bits) x y -> word_of bits x = word_of bits y.
Proof. unfold word_of. now intros ->. Qed.

Local Transparent pow2.

Lemma or_is_sum x w low k : x mod pow2 k = 0 -> 0 <= low < pow2 k -> Z.lor (x mod pow2 w) low = x mod pow2 w + low.
Proof.
  unfold pow2. intros X L. enough (Z.land (x mod 2 ^ Z.of_N w) low = 0) by now rewrite Z.add_nocarry_lxor, Z.lxor_lor.
  rewrite <- (Z.mod_small _ _ L). rewrite <- !Z.land_ones in * by apply N2Z.is_nonneg.
  apply Z.bits_inj'. intros n _. apply (f_equal (fun z => Z.testbit z n)) in X.
  rewrite !Z.land_spec, Z.bits_0 in *. destruct (Z.testbit x n); trivial. cbn in X. now rewrite X, !andb_false_r.
Qed.

Lemma select_set w a b :
  let mask := -1 mod pow2 w in congruent (pow2 w) (Z.lor (Z.land mask a) (Z.land (Z.lnot mask) b)) a.
Proof.
  unfold congruent, pow2. cbv zeta. rewrite <- !Z.land_ones, Z.land_m1_l by apply N2Z.is_nonneg.
  apply Z.bits_inj'. intros n N. rewrite !Z.land_spec, Z.lor_spec, !Z.land_spec, Z.lnot_spec by trivial.
  destruct (Z.testbit (Z.ones _) n), (Z.testbit a n), (Z.testbit b n); trivial.
Qed.

Global Opaque pow2.

(** A word is not zero just if adding [2^w - 1] carries. *)
Lemma nonzero_carries u m : 0 <= u < m -> (u + (m - 1)) / m = if u =? 0 then 0 else 1.
Proof.
  intro. destruct (Z.eqb_spec u 0); [apply Z.div_small; lia | symmetry; apply (Z.div_unique_pos _ _ _ (u - 1)); lia].
Qed.

Lemma sign_quotient x h : - h <= x < h -> x / h = if x <? 0 then -1 else 0.
Proof.
  intro. destruct (Z.ltb_spec x 0); [symmetry; apply (Z.div_unique_pos _ _ _ (x + h)) | apply Z.div_small]; lia.
Qed.
