(** What is known on one path: an interval for each variable, and the equations that define them. *)

From Limbsmith Require Export Interval Polynomial.

(** An input or a constant has no origin. *)
Inductive origin := Defined (p : polynomial) | QuotientOf (dividend : var) (bits : N) (remainder : var).

Record facts := Facts {
  ranges : table interval;
  origins : table origin;
  (** The remainder and the quotient of a variable, for each width at which it has been split. *)
  splits : table (list (N * (var * var)));
  (** The widths at which a remainder was shown to be zero. Its quotient is never replaced by a constant. *)
  vanished : table (list N);
  (** The same sum is the same ghost, so the bounds that a hint gave it serve the goal too. *)
  sums : list (polynomial * var)
}.

Definition no_facts : facts := Facts empty empty empty empty [].

Definition origin_holds (r : valuation) (x : var) (o : origin) : Prop :=
  match o with Defined p => r x = eval r p | QuotientOf d bits rest => r d = pow2 bits * r x + r rest end.

Definition split_holds (r : valuation) (x : var) (bits : N) (parts : var * var) : Prop :=
  r (fst parts) = r x mod pow2 bits /\ r (snd parts) = r x / pow2 bits.

Record holds (f : facts) (r : valuation) : Prop := {
  ranges_hold : every (fun x i => contains i (r x)) (ranges f);
  origins_hold : every (origin_holds r) (origins f);
  splits_hold : every (fun x => Forall (fun s => split_holds r x (fst s) (snd s))) (splits f);
  sums_hold : Forall (fun s => r (snd s) = eval r (fst s)) (sums f)
}.

Lemma no_facts_hold r : holds no_facts r.
Proof. split; try apply every_empty. constructor. Qed.

Definition entries {A} (t : table (list A)) (x : var) : list A := match get t x with Some l => l | None => [] end.

Definition set_range x i f := Facts (set (ranges f) x i) (origins f) (splits f) (vanished f) (sums f).

Definition set_origin x o f := Facts (ranges f) (set (origins f) x o) (splits f) (vanished f) (sums f).

Definition add_split x s f :=
  Facts (ranges f) (origins f) (set (splits f) x (s :: entries (splits f) x)) (vanished f) (sums f).

Definition add_vanished x bits f :=
  Facts (ranges f) (origins f) (splits f) (set (vanished f) x (bits :: entries (vanished f) x)) (sums f).

Definition add_sum p x f := Facts (ranges f) (origins f) (splits f) (vanished f) ((p, x) :: sums f).

Definition known_split (f : facts) (x : var) (bits : N) : option (var * var) :=
  option_map snd (find (fun s => (fst s =? bits)%N) (entries (splits f) x)).

Definition known_sum (f : facts) (p : polynomial) : option var :=
  option_map snd (find (fun s => all2 same_term (fst s) p) (sums f)).

Definition fixed (f : facts) (x : var) : option Z := do i <- get (ranges f) x; only i.

(** The value of a variable that has one, and no equation to lose. *)
Definition constant (f : facts) (x : var) : option Z :=
  match get (origins f) x with
  | Some (Defined _) => None
  | Some (QuotientOf _ bits rest) => if existsb (N.eqb bits) (entries (vanished f) rest) then None else fixed f x
  | None => fixed f x
  end.

Fixpoint monomial_range (f : facts) (m : monomial) : option interval :=
  match m with
  | [] => Some (point 1)
  | [x] => get (ranges f) x
  | x :: m => do a <- get (ranges f) x; do b <- monomial_range f m; Some (multiply a b)
  end.

Definition term_range (f : facts) (t : term) : option interval := option_map (scale (fst t)) (monomial_range f (snd t)).

Definition total (l : list interval) : interval := fold_right add_intervals (point 0) l.

Definition range_in (f : facts) (p : polynomial) : option interval := option_map total (traverse (term_range f) p).

Fixpoint fold_constants (f : facts) (c : coefficient) (m : monomial) : term :=
  match m with
  | [] => (c, [])
  | x :: m =>
      let (c, m) := fold_constants f c m in
      match constant f x with Some k => (times c (of_Z k), m) | None => (c, insert x m) end
  end.

Definition simplify (f : facts) (p : polynomial) : polynomial :=
  collect (map (fun t => fold_constants f (fst t) (snd t)) p).

(** What ties [x] to earlier variables, as a polynomial that is zero. *)
Definition equation (f : facts) (x : var) : polynomial :=
  match get (origins f) x with
  | Some (Defined p) => merge p [(of_Z (-1), [x])]
  | Some (QuotientOf d bits rest) => collect [(scaled 1 bits, [x]); (of_Z 1, [rest]); (of_Z (-1), [d])]
  | None => []
  end.

Section Sound.
  Context {f : facts} {r : valuation} (F : holds f r).

  Lemma set_range_holds x i : contains i (r x) -> holds (set_range x i f) r.
  Proof. destruct F. split; cbn; auto using every_set. Qed.

  Lemma set_origin_holds x o : origin_holds r x o -> holds (set_origin x o f) r.
  Proof. destruct F. split; cbn; auto using every_set. Qed.

  Lemma splits_of x : Forall (fun s => split_holds r x (fst s) (snd s)) (entries (splits f) x).
  Proof. unfold entries. destruct (get _ x) eqn:E; [exact (splits_hold _ _ F _ _ E) | constructor]. Qed.

  Lemma add_split_holds x bits parts : split_holds r x bits parts -> holds (add_split x (bits, parts) f) r.
  Proof. pose proof (splits_of x). destruct F. split; cbn; auto using every_set. Qed.

  Lemma add_vanished_holds x bits : holds (add_vanished x bits f) r.
  Proof. now destruct F. Qed.

  Lemma add_sum_holds p x : r x = eval r p -> holds (add_sum p x f) r.
  Proof. destruct F. split; cbn; auto. Qed.

  Lemma known_split_holds x bits parts : known_split f x bits = Some parts -> split_holds r x bits parts.
  Proof.
    unfold known_split. destruct (find _ _) eqn:E; intros [= <-]. apply find_some in E as [I <-%N.eqb_eq].
    exact (proj1 (Forall_forall _ _) (splits_of x) _ I).
  Qed.

  Lemma known_sum_holds p x : known_sum f p = Some x -> r x = eval r p.
  Proof.
    unfold known_sum. destruct (find _ _) eqn:E; intros [= <-].
    apply find_some in E as [I <-%(all2_eq _ _ _ same_term_true)].
    exact (proj1 (Forall_forall _ _) (sums_hold _ _ F) _ I).
  Qed.

  Lemma fixed_holds x c : fixed f x = Some c -> r x = c.
  Proof. unfold fixed. intro H. succeeded H. eapply only_some, (ranges_hold _ _ F); eassumption. Qed.

  Lemma constant_holds x c : constant f x = Some c -> r x = c.
  Proof. unfold constant. intro H. succeeded H; now apply fixed_holds. Qed.

  Lemma monomial_range_holds m : forall i, monomial_range f m = Some i -> contains i (product r m).
  Proof.
    induction m as [| x m IH]; intros i H; [now injection H as <- |]. cbn [monomial_range product] in *. destruct m.
    - rewrite Z.mul_1_r. now apply (ranges_hold _ _ F).
    - succeeded H. apply multiply_contains; [now apply (ranges_hold _ _ F) | auto].
  Qed.

  Lemma term_ranges_hold p :
    forall l, traverse (term_range f) p = Some l -> Forall2 (fun t i => contains i (eval_term r t)) p l.
  Proof.
    induction p; cbn [traverse]; intros l H; [succeeded H; constructor |]. unfold term_range at 1 in H.
    destruct (monomial_range _ _) eqn:E; [| easy]. cbn [option_map] in H. succeeded H. constructor; auto.
    now apply scale_contains, monomial_range_holds.
  Qed.

  Lemma total_contains p l : Forall2 (fun t i => contains i (eval_term r t)) p l -> contains (total l) (eval r p).
  Proof. unfold contains, total. induction 1; cbn [fold_right add_intervals point least most eval]; lia. Qed.

  Lemma range_in_holds p i : range_in f p = Some i -> contains i (eval r p).
  Proof. unfold range_in. destruct (traverse _ _) eqn:E; intros [= <-]. now apply total_contains, term_ranges_hold. Qed.

  Lemma fold_constants_holds c m : eval_term r (fold_constants f c m) = amount c * product r m.
  Proof.
    induction m as [| x m IH]; trivial. cbn [fold_constants product]. destruct (fold_constants f c m).
    rewrite Z.mul_shuffle3, <- IH. destruct (constant f x) eqn:E; [rewrite (constant_holds _ _ E) |]; evaluated; ring.
  Qed.

  Lemma simplify_holds p : eval r (simplify f p) = eval r p.
  Proof.
    unfold simplify. rewrite eval_collect. induction p; cbn [map eval]; now rewrite ?fold_constants_holds, ?IHp.
  Qed.

  Lemma equation_holds x : eval r (equation f x) = 0.
  Proof.
    unfold equation. destruct (get _ x) as [o |] eqn:E; trivial. apply (origins_hold _ _ F) in E.
    destruct o; cbn in E; autorewrite with eval; evaluated; lia.
  Qed.
End Sound.
