(** Coefficients, as an odd number times a power of two.

    Binary integers are slow in Rocq, and nearly every coefficient is a small number at a large weight. In this form
    it costs what the small number does, and a whole goal can be scaled by any power of two for nothing. *)

From Limbsmith Require Export Basics.

Record coefficient := Scaled { mantissa : Z; exponent : N }.

Definition amount (c : coefficient) : Z := mantissa c * pow2 (exponent c).

Fixpoint strip (m : positive) (e : N) : positive * N := match m with xO m => strip m (N.succ e) | _ => (m, e) end.

Lemma strip_eq m : forall e, Zpos (fst (strip m e)) * pow2 (snd (strip m e)) = Zpos m * pow2 e.
Proof.
  induction m; intro e; cbn [strip]; trivial. rewrite IHm, <- N.add_1_r, pow2_add, pow2_1, (Pos2Z.inj_xO m). ring.
Qed.

Definition scaled (m : Z) (e : N) : coefficient :=
  match m with
  | 0 => Scaled 0 0
  | Zpos m => let (m, e) := strip m e in Scaled (Zpos m) e
  | Zneg m => let (m, e) := strip m e in Scaled (Zneg m) e
  end.

Lemma amount_scaled m e : amount (scaled m e) = m * pow2 e.
Proof.
  destruct m as [| m | m]; trivial; cbn [scaled]; pose proof (strip_eq m e) as H; destruct (strip m e); trivial.
  unfold amount. cbn [mantissa exponent fst snd] in *. rewrite <- !Pos2Z.opp_pos. lia.
Qed.

Definition of_Z (m : Z) : coefficient := scaled m 0.

Lemma amount_of_Z m : amount (of_Z m) = m.
Proof. unfold of_Z. rewrite amount_scaled, pow2_0. ring. Qed.

Definition is_zero (c : coefficient) : bool := mantissa c =? 0.

Lemma is_zero_true c : is_zero c = true -> amount c = 0.
Proof. unfold amount. now intros ->%Z.eqb_eq. Qed.

Definition plus (a b : coefficient) : coefficient :=
  if is_zero a then b else if is_zero b then a else
  let aligned a b := scaled (mantissa a + shl (mantissa b) (exponent b - exponent a)) (exponent a) in
  if (exponent a <=? exponent b)%N then aligned a b else aligned b a.

Lemma amount_plus a b : amount (plus a b) = amount a + amount b.
Proof.
  unfold plus. destruct (is_zero a) eqn:A; [now rewrite (is_zero_true _ A) |].
  destruct (is_zero b) eqn:B; [rewrite (is_zero_true _ B); ring |].
  destruct (N.leb_spec (exponent a) (exponent b)) as [H | H%N.lt_le_incl];
    rewrite amount_scaled, shl_eq; unfold amount; rewrite (pow2_split _ _ H); ring.
Qed.

(** The time goes by the length of [a]. *)
Definition times (a b : coefficient) : coefficient := Scaled (mantissa a * mantissa b) (exponent a + exponent b).

Lemma amount_times a b : amount (times a b) = amount a * amount b.
Proof. unfold amount. cbn [times mantissa exponent]. rewrite pow2_add. ring. Qed.

Definition divide_pow2 (c : coefficient) (k : N) : option coefficient :=
  if (k <=? exponent c)%N then Some (Scaled (mantissa c) (exponent c - k)) else None.

Lemma divide_pow2_some c k d : divide_pow2 c k = Some d -> amount c = amount d * pow2 k.
Proof.
  unfold divide_pow2, amount. destruct (N.leb_spec k (exponent c)) as [H |]; intros [= <-].
  cbn [mantissa exponent]. rewrite (pow2_split _ _ H). ring.
Qed.

Definition same_coefficient (a b : coefficient) : bool := (mantissa a =? mantissa b) && (exponent a =? exponent b)%N.

Lemma same_coefficient_true a b : same_coefficient a b = true -> a = b.
Proof. destruct a, b. intros [A%Z.eqb_eq B%N.eqb_eq]%andb_prop. cbn in *. congruence. Qed.

(** Divides from the low end, so that a multiple of [p] by a power of two takes one subtraction. *)
Fixpoint divides (fuel p m : positive) : bool :=
  match Z.pos_sub m p, fuel with
  | 0, _ => true
  | Zpos rest, (xO fuel | xI fuel) => divides fuel p (fst (strip rest 0))
  | _, _ => false
  end.

Lemma divides_true p fuel : forall m, divides fuel p m = true -> (Zpos p | Zpos m).
Proof.
  induction fuel; intros m H; cbn [divides] in H; pose proof (Z.pos_sub_discr m p) as D;
    destruct (Z.pos_sub m p) as [| rest |]; try discriminate; subst; try reflexivity.
  all: apply IHfuel in H; rewrite Pos2Z.inj_add; apply Z.divide_add_r; [reflexivity |].
  all: rewrite <- (Z.mul_1_r (Zpos rest)), <- pow2_0, <- strip_eq; now apply Z.divide_mul_l.
Qed.

Definition multiple_of (p : Z) (c : coefficient) : bool :=
  match p, mantissa c with Zpos p, (Zpos m | Zneg m) => divides m p m | _, _ => false end.

Lemma multiple_of_true p c : multiple_of p c = true -> (p | amount c).
Proof.
  unfold multiple_of, amount. intro H. apply Z.divide_mul_l.
  succeeded H; apply divides_true in H; [trivial | now apply Z.divide_Zpos_Zneg_r].
Qed.

Global Hint Rewrite amount_scaled amount_of_Z amount_plus amount_times pow2_0 : eval.
