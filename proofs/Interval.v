(** Interval arithmetic. *)

From Limbsmith Require Export Contract Coefficient.

Definition point (x : Z) : interval := Between x x.

Definition only (i : interval) : option Z := if least i =? most i then Some (least i) else None.

Lemma only_some i c x : only i = Some c -> contains i x -> x = c.
Proof. unfold only, contains. destruct (Z.eqb_spec (least i) (most i)); intros [= <-]. lia. Qed.

Definition inside (a b : interval) : bool := (least b <=? least a) && (most a <=? most b).

Lemma inside_true a b x : inside a b = true -> contains a x -> contains b x.
Proof. unfold contains. intros [A%Z.leb_le B%Z.leb_le]%andb_prop. lia. Qed.

Definition has (i : interval) (x : Z) : bool := inside (point x) i.

Lemma has_spec i x : has i x = true <-> contains i x.
Proof. unfold has, inside. now rewrite andb_true_iff, !Z.leb_le. Qed.

Definition meet (a b : interval) : interval := Between (Z.max (least a) (least b)) (Z.min (most a) (most b)).

Lemma meet_contains a b x : contains a x -> contains b x -> contains (meet a b) x.
Proof. intros [] []. split; [now apply Z.max_lub | now apply Z.min_glb]. Qed.

Definition add_intervals (a b : interval) : interval := Between (least a + least b) (most a + most b).

Definition stretch (k : Z) (i : interval) : interval :=
  if k <? 0 then Between (k * most i) (k * least i) else Between (k * least i) (k * most i).

Lemma stretch_contains k i x : contains i x -> contains (stretch k i) (k * x).
Proof.
  intros []. unfold stretch. destruct (Z.ltb_spec k 0) as [K%Z.lt_le_incl | K]; split; cbn;
    auto using Z.mul_le_mono_nonneg_l, Z.mul_le_mono_nonpos_l.
Qed.

Definition scale (c : coefficient) (i : interval) : interval :=
  let i := stretch (mantissa c) i in Between (shl (least i) (exponent c)) (shl (most i) (exponent c)).

Lemma scale_contains c i x : contains i x -> contains (scale c i) (amount c * x).
Proof.
  intros []%(stretch_contains (mantissa c)). unfold amount. rewrite Z.mul_shuffle0.
  split; cbn [scale least most]; rewrite shl_eq; apply Z.mul_le_mono_pos_r; auto using pow2_pos.
Qed.

Definition multiply (a b : interval) : interval :=
  if (0 <=? least a) && (0 <=? least b) then Between (least a * least b) (most a * most b) else
  let (low, high) := (stretch (least b) a, stretch (most b) a) in
  Between (Z.min (least low) (least high)) (Z.max (most low) (most high)).

Lemma multiply_contains a b x y : contains a x -> contains b y -> contains (multiply a b) (x * y).
Proof.
  intros X Y. unfold multiply. destruct (_ && _) eqn:E.
  - apply andb_prop in E as [A%Z.leb_le B%Z.leb_le]. destruct X, Y. split; apply Z.mul_le_mono_nonneg; lia.
  - destruct (stretch_contains (least b) _ _ X), (stretch_contains (most b) _ _ X).
    pose proof (stretch_contains x _ _ Y) as S. unfold stretch in S. unfold contains in *. cbn [least most].
    rewrite Z.min_le_iff, Z.max_le_iff. destruct (x <? 0); cbn [least most] in S; lia.
Qed.

Definition shift_right (i : interval) (k : N) : interval := Between (shr (least i) k) (shr (most i) k).

Lemma shift_right_contains i k x : contains i x -> contains (shift_right i k) (x / pow2 k).
Proof. intros []. split; cbn [shift_right least most]; rewrite shr_eq; apply Z.div_le_mono; auto using pow2_pos. Qed.

(** The [2^bits] integers from [start] up. *)
Definition window (start : Z) (bits : N) : interval := Between start (start + shl 1 bits - 1).

Lemma window_spec start bits x : contains (window start bits) x <-> start <= x < start + pow2 bits.
Proof. unfold contains. cbn [window least most]. rewrite shl_eq. lia. Qed.

Definition floor_by (m : positive) (e : N) (x : Z) : Z := match m with xH => shr x e | _ => shr x e / Zpos m end.

Lemma floor_by_le m e x y : Zpos m * pow2 e * y <= x -> y <= floor_by m e x.
Proof.
  intro H. assert (G : Zpos m * y <= shr x e) by (rewrite shr_eq; apply Z.div_le_lower_bound; [apply pow2_pos | lia]).
  destruct m; cbn [floor_by]; [now apply Z.div_le_lower_bound .. | lia].
Qed.

(** Where [x] lies if [c * x] lies in [i]. *)
Definition unscale (c : coefficient) (i : interval) : option interval :=
  match mantissa c with
  | 0 => None
  | Zpos m => Some (Between (- floor_by m (exponent c) (- least i)) (floor_by m (exponent c) (most i)))
  | Zneg m => Some (Between (- floor_by m (exponent c) (most i)) (floor_by m (exponent c) (- least i)))
  end.

Lemma unscale_contains c i j x : unscale c i = Some j -> contains i (amount c * x) -> contains j x.
Proof.
  unfold unscale, amount, contains. destruct (mantissa c) as [| m | m]; intros [= <-] H; cbn [least most];
    rewrite <- ?Pos2Z.opp_pos in H; (split; [apply Z.opp_le_mono; rewrite Z.opp_involutive |]); apply floor_by_le; lia.
Qed.
