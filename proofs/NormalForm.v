(** Substitutes definitions until none applies.

    The greatest monomial goes first and yields only smaller ones, so terms cancel before they are expanded. *)

From Limbsmith Require Export Facts.

(** A pairing heap. Equal roots are added when they meet, so the root has all of its monomial's coefficient. *)
Inductive heap := Leaf | Node (root : term) (children : list heap).

Definition meld (a b : heap) : heap :=
  match a, b with
  | Leaf, _ => b
  | _, Leaf => a
  | Node s below_a, Node t below_b =>
      match compare_monomials (snd s) (snd t) with
      | Lt => Node t (a :: below_b)
      | Eq => Node (plus (fst s) (fst t), snd s) (below_a ++ below_b)
      | Gt => Node s (b :: below_a)
      end
  end.

Fixpoint meld_all (l : list heap) : heap :=
  match l with [] => Leaf | [a] => a | a :: b :: l => meld (meld a b) (meld_all l) end.

Definition push (rest : monomial) (p : polynomial) (h : heap) : heap :=
  fold_right (fun t => meld (Node (fst t, join (snd t) rest) [])) h p.

(** What [c * x] equals, if anything is known. *)
Definition substitute (f : facts) (c : coefficient) (x : var) : option polynomial :=
  match constant f x, get (origins f) x with
  | Some k, _ => Some [(times (of_Z k) c, [])]
  | None, Some (Defined p) => Some (times_constant c p)
  | None, Some (QuotientOf dividend bits remainder) =>
      (* With a known remainder the division is exact. *)
      do k <- fixed f remainder;
      do share <- divide_pow2 c bits;
      Some [(times (of_Z (- k)) share, []); (share, [dividend])]
  | None, None => None
  end.

Fixpoint substitute_first (f : facts) (c : coefficient) (m : monomial) : option (polynomial * monomial) :=
  match m with
  | [] => None
  | x :: m =>
      match substitute f c x with
      | Some p => Some (p, m)
      | None => do (p, rest) <- substitute_first f c m; Some (p, x :: rest)
      end
  end.

Section NormalForm.
  (** [negligible] tells the multiples of a modulus. *)
  Context (negligible : coefficient -> bool) (f : facts).

  Definition advance (s : heap * polynomial) : heap * polynomial :=
    match s with
    | (Leaf, _) => s
    | (Node (c, m) below, normal) =>
        let pending := meld_all below in
        if is_zero c || negligible c then (pending, normal) else
        match substitute_first f c m with
        | Some (p, rest) => (push rest p pending, normal)
        | None => (pending, (c, m) :: normal)
        end
    end.

  (** Takes up to [2^depth] steps. *)
  Fixpoint advance_many (depth : nat) (s : heap * polynomial) : heap * polynomial :=
    match fst s, depth with
    | Leaf, _ => s
    | _, O => advance s
    | _, S depth => advance_many depth (advance_many depth s)
    end.

  Definition normal_form (depth : nat) (p : polynomial) : option polynomial :=
    match advance_many depth (push [] p Leaf, []) with (Leaf, normal) => Some normal | _ => None end.

  Context (modulus : Z) (r : valuation) (F : holds f r) (N : forall c, negligible c = true -> (modulus | amount c)).

  Fixpoint eval_heap (h : heap) : Z :=
    match h with Leaf => 0 | Node t l => eval_term r t + fold_right (fun h sum => eval_heap h + sum) 0 l end.

  Notation eval_heaps := (fold_right (fun h sum => eval_heap h + sum) 0).

  Lemma eval_heaps_app a b : eval_heaps (a ++ b) = eval_heaps a + eval_heaps b.
  Proof. induction a; cbn [app fold_right]; trivial. rewrite IHa. ring. Qed.

  Lemma eval_meld a b : eval_heap (meld a b) = eval_heap a + eval_heap b.
  Proof.
    destruct a, b; cbn [meld]; try (cbn [eval_heap]; ring).
    destruct (compare_monomials _ _) eqn:E; cbn [eval_heap fold_right]; try ring.
    apply compare_monomials_eq in E. rewrite eval_heaps_app. evaluated. rewrite E. ring.
  Qed.

  Lemma eval_meld_all : forall l, eval_heap (meld_all l) = eval_heaps l.
  Proof.
    fix IH 1. intros [| a [| b l]]; cbn [meld_all fold_right]; [reflexivity | ring |]. rewrite !eval_meld, IH. ring.
  Qed.

  Lemma eval_push rest p h : eval_heap (push rest p h) = eval r p * product r rest + eval_heap h.
  Proof.
    unfold push. induction p; cbn [fold_right]; trivial. rewrite eval_meld, IHp. cbn [eval_heap fold_right]. evaluated.
    ring.
  Qed.

  Lemma substitute_holds c x p : substitute f c x = Some p -> amount c * r x = eval r p.
  Proof.
    unfold substitute. destruct (constant f x) eqn:C.
    { intros [= <-]. rewrite (constant_holds F _ _ C). evaluated. ring. }
    destruct (get _ x) as [o |] eqn:O; [| easy]. apply (origins_hold _ _ F) in O. destruct o; cbn in O.
    { intros [= <-]. now rewrite eval_times_constant, O. }
    destruct (fixed f _) eqn:K; [| easy]. destruct (divide_pow2 _ _) eqn:D; intros [= <-].
    evaluated. rewrite (divide_pow2_some _ _ _ D), O, (fixed_holds F _ _ K). ring.
  Qed.

  Lemma substitute_first_holds c m : forall p rest,
    substitute_first f c m = Some (p, rest) -> amount c * product r m = eval r p * product r rest.
  Proof.
    induction m as [| x m IH]; [easy |]. intros p rest. cbn [substitute_first product].
    destruct (substitute f c x) eqn:S.
    - intros [= <- <-]. rewrite <- (substitute_holds _ _ _ S). ring.
    - destruct (substitute_first f c m) as [[] |]; intros [= <- <-].
      rewrite Z.mul_shuffle3, (IH _ _ eq_refl). cbn [product]. ring.
  Qed.

  Let worth (s : heap * polynomial) : Z := eval_heap (fst s) + eval r (snd s).

  Lemma advance_holds s : congruent modulus (worth s) (worth (advance s)).
  Proof.
    destruct s as [[| [c m] below] normal]; [reflexivity |]. unfold worth, advance. destruct (_ || _) eqn:E.
    - assert ((modulus | amount c)) as [k K].
      { apply orb_prop in E as [->%is_zero_true | E]; auto using Z.divide_0_r. }
      apply (congruent_by (k * product r m)). cbn [fst snd eval_heap]. rewrite eval_meld_all. evaluated. rewrite K.
      ring.
    - apply congruent_eq. destruct (substitute_first f c m) as [[p rest] |] eqn:S; cbn [fst snd eval_heap eval].
      + rewrite eval_push, eval_meld_all, <- (substitute_first_holds _ _ _ _ S). reflexivity.
      + rewrite eval_meld_all. ring.
  Qed.

  Lemma advance_many_holds depth : forall s, congruent modulus (worth s) (worth (advance_many depth s)).
  Proof.
    induction depth; intro s; cbn [advance_many]; destruct (fst s); try reflexivity; [apply advance_holds |].
    etransitivity; apply IHdepth.
  Qed.

  Lemma normal_form_holds depth p q : normal_form depth p = Some q -> congruent modulus (eval r p) (eval r q).
  Proof.
    unfold normal_form. pose proof (advance_many_holds depth (push [] p Leaf, [])) as H.
    destruct (advance_many _ _) as [[]]; intros [= <-]. unfold worth in H. cbn [fst snd] in H.
    rewrite eval_push in H. cbn [eval_heap eval product] in H. now rewrite Z.mul_1_r, !Z.add_0_r in H.
  Qed.
End NormalForm.
