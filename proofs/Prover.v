(** Computations that add variables and facts, and a Hoare logic for them. *)

From Limbsmith Require Export Facts.

Record state := State { next : positive; known : facts }.

(** [Unreachable] says that no input takes this path. *)
Inductive outcome (A : Type) := Done (a : A) (s : state) | Unreachable | Failed.
Arguments Done {A}.
Arguments Unreachable {A}.
Arguments Failed {A}.

Definition prover (A : Type) := state -> outcome A.

Definition ret {A} (a : A) : prover A := Done a.

Definition fail {A} : prover A := fun _ => Failed.

Definition unreachable {A} : prover A := fun _ => Unreachable.

Definition bind {A B} (m : prover A) (k : A -> prover B) : prover B :=
  fun s => match m s with Done a s => k a s | Unreachable => Unreachable | Failed => Failed end.

Notation "x <~ m ;; k" := (bind m (fun x => k)) (at level 100, m at next level, right associativity).
Notation "m ;; k" := (bind m (fun _ => k)) (at level 100, right associativity).

Definition need {A} (a : option A) : prover A := match a with Some a => ret a | None => fail end.

Definition require (b : bool) : prover unit := if b then ret tt else fail.

Definition current : prover facts := fun s => Done (known s) s.

Definition variable_count : prover positive := fun s => Done (next s) s.

Definition update (g : facts -> facts) : prover unit := fun s => Done tt (State (next s) (g (known s))).

Definition allocated (s : state) (x : var) : bool := (Pos.div2 x <? next s)%positive.

(** A new variable, for an integer that depends only on [sources]. *)
Definition fresh (ghost : bool) (sources : list var) : prover var := fun s =>
  if forallb (allocated s) sources
  then Done (if ghost then xI (next s) else xO (next s)) (State (Pos.succ (next s)) (known s))
  else Failed.

Fixpoint for_each {A B} (f : A -> prover B) (l : list A) : prover (list B) :=
  match l with [] => ret [] | a :: l => b <~ f a ;; m <~ for_each f l ;; ret (b :: m) end.

Definition succeeds {A} (o : outcome A) : bool := match o with Failed => false | _ => true end.

(** Runs [k] from the same state for each of the [values] of [x]. *)
Definition by_cases (x : var) (values : list Z) (k : Z -> prover unit) : prover unit := fun s =>
  if allocated s x && forallb (fun z => succeeds (k z s)) values then Done tt s else Failed.

Definition accepts {A} (m : prover A) : bool := succeeds (m (State 1 no_facts)).

(** * The logic *)

Definition assertion := valuation -> Prop.

(** The variables so far have values under which the facts and [P] hold, whatever the later ones will be. *)
Definition forced (s : state) (P : assertion) : Prop :=
  exists chosen : valuation, forall r, (forall x, allocated s x = true -> r x = chosen x) -> holds (known s) r /\ P r.

(** If [P] holds and [m] does not fail, then [Q] holds of its result, and all that held before still does. *)
Definition ensures {A} (P : assertion) (m : prover A) (Q : A -> assertion) : Prop :=
  forall (R : assertion) s, (forall r, R r -> P r) -> forced s R ->
  match m s with Done a s => forced s (fun r => R r /\ Q a r) | Unreachable => False | Failed => True end.

Lemma forced_weaken s (P Q : assertion) : forced s P -> (forall r, holds (known s) r -> P r -> Q r) -> forced s Q.
Proof. intros [c C] H. exists c. intros r []%C. auto. Qed.

Lemma forced_witness s P : forced s P -> exists r, P r.
Proof. intros [c C]. exists c. now apply C. Qed.

Section Rules.
  Context {A B : Type} (P : assertion).

  Lemma ret_rule (a : A) (Q : A -> assertion) : (forall r, P r -> Q a r) -> ensures P (ret a) Q.
  Proof. intros H R s I F. apply (forced_weaken _ _ _ F). auto. Qed.

  Lemma fail_rule (Q : A -> assertion) : ensures P fail Q.
  Proof. now intros R s. Qed.

  Lemma absurd_rule m (Q : A -> assertion) : (forall r, ~ P r) -> ensures P m Q.
  Proof. intros H R s I [r F]%forced_witness. destruct (H r). auto. Qed.

  Lemma bind_rule m (k : A -> prover B) Q S :
    ensures P m Q -> (forall a, ensures (fun r => P r /\ Q a r) (k a) S) -> ensures P (bind m k) S.
  Proof.
    intros M K R s I F. specialize (M R s I F). unfold bind. destruct (m s) as [a t | |]; trivial.
    apply (K a) in M; [| intuition]. destruct (k a t); trivial. apply (forced_weaken _ _ _ M). tauto.
  Qed.

  Lemma weaken_rule m (Q S : A -> assertion) : ensures P m Q -> (forall a r, P r -> Q a r -> S a r) -> ensures P m S.
  Proof.
    intros M H R s I F. specialize (M R s I F). destruct (m s); trivial. apply (forced_weaken _ _ _ M). intuition.
  Qed.

  Lemma strengthen_rule (O : assertion) m (Q : A -> assertion) :
    ensures O m Q -> (forall r, P r -> O r) -> ensures P m Q.
  Proof. intros M H R s I. apply M. auto. Qed.

  Lemma need_rule (o : option A) : ensures P (need o) (fun a _ => o = Some a).
  Proof. destruct o; [now apply ret_rule | apply fail_rule]. Qed.

  Lemma any_rule (a : A) : ensures P (ret a) (fun _ _ => True).
  Proof. now apply ret_rule. Qed.
End Rules.

Lemma require_rule P b : ensures P (require b) (fun _ _ => b = true).
Proof. destruct b; [now apply ret_rule | apply fail_rule]. Qed.

Lemma current_rule P : ensures P current holds.
Proof. intros R s I F. apply (forced_weaken _ _ _ F). auto. Qed.

Lemma variable_count_rule P : ensures P variable_count (fun _ _ => True).
Proof. intros R s I F. apply (forced_weaken _ _ _ F). auto. Qed.

Lemma update_rule (P : assertion) g :
  (forall r, P r -> forall f, holds f r -> holds (g f) r) -> ensures P (update g) (fun _ _ => True).
Proof. intros H R s I [c C]. exists c. intros r []%C. cbn. auto. Qed.

Lemma fresh_rule (g : valuation -> Z) P ghost sources :
  (forall r s, (forall x, In x sources -> r x = s x) -> g r = g s) ->
  ensures P (fresh ghost sources) (fun x r => r x = g r).
Proof.
  intros G R s I [c C]. unfold fresh. destruct (forallb _ _) eqn:S; trivial.
  exists (fun x => if allocated s x then c x else g c). intros r E.
  assert (O : forall x, allocated s x = true -> r x = c x).
  { intros x X. rewrite E, X; trivial. unfold allocated in *. cbn [next]. rewrite Pos.ltb_lt in *. lia. }
  destruct (C r O). split; [| split]; trivial. rewrite (G r c) by (rewrite forallb_forall in S; auto).
  rewrite E; unfold allocated; destruct ghost; cbn [Pos.div2 next]; rewrite ?Pos.ltb_irrefl; trivial;
    apply Pos.ltb_lt, Pos.lt_succ_diag_r.
Qed.

Lemma for_each_rule {A B} (Q : A -> B -> assertion) f l : forall P : assertion,
  (forall a, In a l -> ensures P (f a) (Q a)) -> ensures P (for_each f l) (fun m r => Forall2 (fun a b => Q a b r) l m).
Proof.
  induction l as [| a l IH]; intros P H; cbn [for_each]; [now apply ret_rule |].
  eapply bind_rule; [apply H; now left | intro b].
  eapply bind_rule; [eapply strengthen_rule; [apply (IH P); auto using in_cons | tauto] | intro m].
  apply ret_rule. constructor; tauto.
Qed.

Lemma by_cases_rule (P : assertion) x values k (G : Prop) :
  (forall r, P r -> In (r x) values) -> (forall z, ensures (fun r => P r /\ r x = z) (k z) (fun _ _ => G)) ->
  ensures P (by_cases x values k) (fun _ _ => G).
Proof.
  intros V K R s I F. unfold by_cases. destruct (_ && _) eqn:E; trivial. apply andb_prop in E as [X E].
  enough G by (apply (forced_weaken _ _ _ F); auto). destruct F as [c C].
  assert (S : succeeds (k (c x) s) = true) by (apply (proj1 (forallb_forall _ _) E), V, I, C; trivial).
  assert (F : forced s (fun r => P r /\ r x = c x)) by (exists c; intros r O; destruct (C r O); auto).
  apply (K (c x)) in F; trivial. destruct (k _ s); try easy. now apply forced_witness in F as [].
Qed.

Lemma accepts_rule {A} (m : prover A) (G : Prop) : ensures (fun _ => True) m (fun _ _ => G) -> accepts m = true -> G.
Proof.
  intros M S. assert (F : forced (State 1 no_facts) (fun _ => True)) by (exists (fun _ => 0); auto using no_facts_hold).
  apply M in F; trivial. unfold accepts in S. destruct (m _); try easy. now apply forced_witness in F as [].
Qed.

Global Opaque ensures.

(** [rules] holds the lemmas that have no precondition. *)
Create HintDb rules discriminated.
Global Hint Constants Opaque : rules.
Global Hint Resolve need_rule require_rule current_rule variable_count_rule : rules.

Tactic Notation "next" simple_intropattern(x) :=
  eapply bind_rule; [solve [eauto 1 with rules nocore] | intros x; cbv beta].
Tactic Notation "next" simple_intropattern(x) "by" uconstr(rule) :=
  eapply bind_rule; [eapply rule | intros x; cbv beta].

Ltac onward := repeat lazymatch goal with |- ensures _ (bind _ _) _ => next ? end.

(** Turns the assertion into hypotheses about the valuation [r]. *)
Ltac assume r := cbv beta; intros r ?; conjuncts.
Ltac return_ r := apply ret_rule; assume r.
Ltac last x r := eapply weaken_rule; [solve [eauto 1 with rules nocore] | cbv beta; intros x r ? ?; conjuncts].
