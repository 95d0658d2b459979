(** Draws bounds from equations. *)

From Limbsmith Require Export Rules.

(** If terms within [whole] sum to zero, and [t] is one of them and within [own], the others bound it. *)
Definition tighten_term (whole : interval) (bounded : term * interval) : prover unit :=
  match bounded with
  | ((c, [x]), own) =>
      let implied := Between (most own - most whole) (least own - least whole) in
      if inside own implied then ret tt else i <~ need (unscale c implied) ;; narrow x i
  | _ => ret tt
  end.

Definition tighten_once (zero : polynomial) : prover unit :=
  f <~ current ;; parts <~ need (traverse (term_range f) zero) ;;
  let whole := total parts in
  if has whole 0 then for_each (tighten_term whole) (combine zero parts) ;; ret tt else unreachable.

Lemma other_terms r p l t own : Forall2 (fun t i => contains i (eval_term r t)) p l -> In (t, own) (combine p l) ->
  least (total l) - least own <= eval r p - eval_term r t <= most (total l) - most own.
Proof.
  induction 1 as [| s i p l S T IH]; [easy |]. apply total_contains in T. unfold contains in *.
  change (total (i :: l)) with (add_intervals i (total l)). cbn [add_intervals least most eval].
  intros [[= -> ->] | I%IH]; lia.
Qed.

Lemma tighten_once_rule (P : assertion) zero :
  (forall r, P r -> eval r zero = 0) -> ensures P (tighten_once zero) (fun _ _ => True).
Proof.
  intro Z. unfold tighten_once. next f. next parts. cbv zeta.
  apply strengthen_rule
    with (O := fun r => eval r zero = 0 /\ Forall2 (fun t i => contains i (eval_term r t)) zero parts).
  2: { assume r. split; [auto | eapply term_ranges_hold; eassumption]. }
  destruct (has _ 0) eqn:E.
  2: { apply absurd_rule. intros r [R T%total_contains]. rewrite R in T. apply has_spec in T. congruence. }
  next ? by (for_each_rule (fun _ _ _ => True)); [| apply any_rule].
  intros [[c [| x []]] own] I; try apply any_rule. cbn [tighten_term]. destruct (inside _ _); [apply any_rule |].
  next i. apply narrow_rule. intros r [[R T] U]. apply (unscale_contains _ _ _ _ U).
  generalize (other_terms _ _ _ _ _ T I). unfold contains. evaluated. cbn [least most]. lia.
Qed.

(** What the first pass learns, such as that a top limb is not negative, lets the second bound the rest. *)
Definition tighten (zero : polynomial) : prover unit := tighten_once zero ;; tighten_once zero.

Lemma tighten_rule (P : assertion) zero :
  (forall r, P r -> eval r zero = 0) -> ensures P (tighten zero) (fun _ _ => True).
Proof. intro Z. unfold tighten. next ? by tighten_once_rule; trivial. apply tighten_once_rule. assume r. auto. Qed.

(** Passes the bounds of [x] on to the variables that it is made of. *)
Definition spread (x : var) : prover unit := f <~ current ;; tighten (equation f x).

Lemma spread_rule P x : ensures P (spread x) (fun _ _ => True).
Proof. unfold spread. next f. apply tighten_rule. assume r. now apply equation_holds. Qed.

Global Hint Resolve spread_rule : rules.

Definition lone_ghosts (p : polynomial) : list var :=
  flat_map (fun t => match snd t with [x] => if is_ghost x then [x] else [] | _ => [] end) p.

(** Uses "[sum] equals its normal form" to tighten intervals, those of its ghosts' limbs included. *)
Definition learn (sum : polynomial) : prover unit :=
  normal <~ expand (fun _ => false) sum ;;
  let zero := subtract sum normal in
  tighten zero ;; for_each spread (lone_ghosts zero) ;; ret tt.

Lemma learn_rule P sum : ensures P (learn sum) (fun _ _ => True).
Proof.
  unfold learn. next normal by (expand_rule 0); [easy |]. cbv zeta. next ? by tighten_rule.
  { intros r [_ E%congruent_0]. rewrite eval_subtract. lia. }
  next ? by (for_each_rule (fun _ _ _ => True)); [intros; apply spread_rule | apply any_rule].
Qed.

Definition sources_of (f : facts) (x : var) : list var :=
  match get (origins f) x with Some (Defined p) => variables p | Some (QuotientOf d _ _) => [d] | None => [] end.

(** Spreads the bounds of [x] back through variables with a single source. *)
Fixpoint trace_back (fuel : nat) (x : var) : prover unit :=
  spread x ;; f <~ current ;;
  match fuel, sources_of f x with S fuel, [source] => trace_back fuel source | _, _ => ret tt end.

Lemma trace_back_rule fuel : forall P x, ensures P (trace_back fuel x) (fun _ _ => True).
Proof.
  induction fuel; intros P x; cbn [trace_back]; next ?; next f; [apply any_rule |].
  destruct (sources_of f x) as [| y []]; auto using any_rule.
Qed.

(** Restricts the path to [x = z]. *)
Definition suppose (x : var) (z : Z) : prover unit := narrow x (point z) ;; trace_back 200 x.

Lemma suppose_rule (P : assertion) x z : (forall r, P r -> r x = z) -> ensures P (suppose x z) (fun _ _ => True).
Proof. intro H. unfold suppose. next ? by narrow_rule; [intros r ->%H; now split | apply trace_back_rule]. Qed.

Global Hint Resolve learn_rule : rules.
