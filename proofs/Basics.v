(** Lemmas about powers of two, congruences, lists and tables. *)

From Coq Require Export Lia Morphisms Setoid.
From Coq Require Import FMapPositive.
From Limbsmith Require Export Prelude.

(** Takes apart the hypothesis that a chain of tests and options has succeeded. *)
Ltac succeeded H :=
  repeat match type of H with
  | match ?x with _ => _ end = Some _ => destruct x eqn:?; try discriminate H
  | match ?x with _ => _ end = true => destruct x eqn:?; try discriminate H
  end;
  try (injection H as H); subst.

Ltac conjuncts :=
  repeat match goal with H : _ /\ _ |- _ => destruct H | H : _ && _ = true |- _ => apply andb_prop in H end.

(** * Powers of two *)

Lemma pow2_pos k : 0 < pow2 k.
Proof. apply Z.pow_pos_nonneg; lia. Qed.

Lemma pow2_add a b : pow2 (a + b) = pow2 a * pow2 b.
Proof. unfold pow2. rewrite N2Z.inj_add. apply Z.pow_add_r; apply N2Z.is_nonneg. Qed.

Lemma pow2_split a b : (a <= b)%N -> pow2 b = pow2 a * pow2 (b - a).
Proof. intro. rewrite <- pow2_add. f_equal. lia. Qed.

Lemma pow2_0 : pow2 0 = 1.
Proof. reflexivity. Qed.

Lemma pow2_1 : pow2 1 = 2.
Proof. reflexivity. Qed.

(** The checker shifts, since [Z.pow] and [Z.div] are slow. *)
Definition shl (x : Z) (k : N) : Z := match x with 0 => 0 | _ => Z.shiftl x (Z.of_N k) end.

Definition shr (x : Z) (k : N) : Z := match x with 0 => 0 | _ => Z.shiftr x (Z.of_N k) end.

Lemma shl_eq x k : shl x k = x * pow2 k.
Proof. destruct x; [reflexivity | ..]; apply Z.shiftl_mul_pow2, N2Z.is_nonneg. Qed.

Lemma shr_eq x k : shr x k = x / pow2 k.
Proof. destruct x; [reflexivity | ..]; apply Z.shiftr_div_pow2, N2Z.is_nonneg. Qed.

Global Opaque pow2 shl shr.

(** * Congruences *)

Global Instance congruent_equivalence m : Equivalence (congruent m).
Proof. apply eqm_setoid. Qed.

Global Instance add_congruent m : Proper (congruent m ==> congruent m ==> congruent m) Z.add.
Proof. apply Zplus_eqm. Qed.

Global Instance sub_congruent m : Proper (congruent m ==> congruent m ==> congruent m) Z.sub.
Proof. apply Zminus_eqm. Qed.

Global Instance mul_congruent m : Proper (congruent m ==> congruent m ==> congruent m) Z.mul.
Proof. apply Zmult_eqm. Qed.

Lemma congruent_eq m a b : a = b -> congruent m a b.
Proof. now intros ->. Qed.

Lemma congruent_by k m a b : a = b + k * m -> congruent m a b.
Proof. intros ->. apply Z_mod_plus_full. Qed.

Lemma congruent_witness m a b : congruent m a b -> exists k, a = b + k * m.
Proof.
  unfold congruent. intro H. exists (a / m - b / m).
  pose proof (Z_div_mod_eq_full a m). pose proof (Z_div_mod_eq_full b m). lia.
Qed.

Lemma congruent_0 a b : congruent 0 a b -> a = b.
Proof. intros [k H]%congruent_witness. lia. Qed.

Lemma congruent_mod m a : congruent m (a mod m) a.
Proof. apply Zmod_mod. Qed.

Lemma congruent_narrow k w a : (k <= w)%N -> congruent (pow2 k) (a mod pow2 w) a.
Proof.
  intro H. destruct (congruent_witness _ _ _ (congruent_mod (pow2 w) a)) as [j ->].
  apply (congruent_by (j * pow2 (w - k))). rewrite (pow2_split k w H). ring.
Qed.

Lemma congruent_pow m a b e : congruent m a b -> congruent m (a ^ e) (b ^ e).
Proof.
  intro H. destruct (Z.neg_nonneg_cases e) as [E | E]; [now rewrite !Z.pow_neg_r |].
  pattern e. apply natlike_ind; [reflexivity | | exact E].
  intros n N IH. rewrite !Z.pow_succ_r by exact N. now apply mul_congruent.
Qed.

Global Typeclasses Opaque congruent.

(** * Lists *)

Lemma item_or_item {A} (d : A) l i a : item l i = Some a -> item_or d l i = a.
Proof. apply nth_error_nth. Qed.

Lemma item_map {A B} (f : A -> B) l i : item (map f l) i = option_map f (item l i).
Proof. apply nth_error_map. Qed.

Lemma item_Forall2 {A B} (R : A -> B -> Prop) l m i a :
  Forall2 R l m -> item l i = Some a -> exists b, item m i = Some b /\ R a b.
Proof.
  unfold item. intro H. generalize (N.to_nat i).
  induction H; intros [| n] E; cbn in *; try discriminate; [injection E as <-; eauto | auto].
Qed.

Lemma Forall2_weaken {A B} (R S : A -> B -> Prop) l m : Forall2 R l m -> (forall a b, R a b -> S a b) -> Forall2 S l m.
Proof. induction 1; auto. Qed.

Lemma indexed_item {A} (l : list A) i : item (indexed l) i = option_map (pair i) (item l i).
Proof.
  assert (G : forall n j, nth_error (indexed_from j l) n = option_map (pair (j + N.of_nat n)%N) (nth_error l n)).
  { induction l; intros [| n] j; cbn [indexed_from nth_error]; trivial.
    - now rewrite N.add_0_r.
    - rewrite IHl. do 2 f_equal. lia. }
  unfold item, indexed. now rewrite G, Nnat.N2Nat.id.
Qed.

Fixpoint all2 {A B} (f : A -> B -> bool) (l : list A) (m : list B) : bool :=
  match l, m with [], [] => true | a :: l, b :: m => if f a b then all2 f l m else false | _, _ => false end.

Lemma all2_true {A B} (f : A -> B -> bool) l : forall m, all2 f l m = true -> Forall2 (fun a b => f a b = true) l m.
Proof. induction l; intros [| b m] H; cbn in H; try discriminate; [constructor | succeeded H; auto]. Qed.

Lemma all2_eq {A} (f : A -> A -> bool) l m : (forall a b, f a b = true -> a = b) -> all2 f l m = true -> l = m.
Proof. intros E H%all2_true. induction H; f_equal; auto. Qed.

(** * Tables *)

Definition table := PositiveMap.t.

Definition empty {A} : table A := PositiveMap.empty A.

Definition get {A} (t : table A) (k : positive) : option A := PositiveMap.find k t.

Definition set {A} (t : table A) (k : positive) (a : A) : table A := PositiveMap.add k a t.

Lemma get_empty {A} k : get (@empty A) k = None.
Proof. apply PositiveMap.gempty. Qed.

Lemma get_set {A} (t : table A) k a j : get (set t k a) j = if (j =? k)%positive then Some a else get t j.
Proof. destruct (Pos.eqb_spec j k) as [-> |]; [apply PositiveMap.gss | now apply PositiveMap.gso]. Qed.

Global Opaque get set empty.

Notation key := N.succ_pos.

Lemma key_eqb a b : (key a =? key b)%positive = (a =? b)%N.
Proof.
  destruct (N.eqb_spec a b) as [-> | H]; [apply Pos.eqb_refl | apply Pos.eqb_neq].
  intro E. apply (f_equal Pos.pred_N) in E. now rewrite !N.pos_pred_succ in E.
Qed.

Definition every {A} (P : positive -> A -> Prop) (t : table A) : Prop := forall k a, get t k = Some a -> P k a.

Lemma every_empty {A} P : @every A P empty.
Proof. intros k a. now rewrite get_empty. Qed.

Lemma every_set {A} (P : positive -> A -> Prop) t k a : every P t -> P k a -> every P (set t k a).
Proof. intros T H j b. rewrite get_set. destruct (Pos.eqb_spec j k); [congruence | apply T]. Qed.
