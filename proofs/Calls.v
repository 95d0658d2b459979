(** Follows the calls of a formula. Each slot holds the encoding that its last writer promises, and a meaning. *)

From Limbsmith Require Export Encodings.

(** How the residue in a slot is tracked. *)
Record tracker (M : Type) := Tracker {
  of_input : N -> option M;
  of_constant : Z -> option M;
  (** The outputs of a call, given its hints, its operation and its inputs. *)
  of_call : list N -> modular -> list M -> option (list M);
  is_wanted : list M -> bool
}.
Arguments of_input {M}.
Arguments of_constant {M}.
Arguments of_call {M}.
Arguments is_wanted {M}.

Lemma same_slot_eq a b : same_slot a b = true <-> a = b.
Proof. destruct a, b; cbn; rewrite ?N.eqb_eq; split; congruence. Qed.

Section Calls.
  Context {M : Type} (t : tracker M) (p : Z) (c : contract) (f : formula).

  Notation holdings := (list (slot * (encoding * M))).

  Fixpoint read_all (held : holdings) (ss : list slot) (es : list encoding) : option (list M) :=
    match ss, es with
    | [], [] => Some []
    | s :: ss, e :: es =>
        do (_, (has, meaning)) <- find (fun h => same_slot (fst h) s) held;
        if subset has e then do rest <- read_all held ss es; Some (meaning :: rest) else None
    | _, _ => None
    end.

  Definition can_hold (s : slot) (e : encoding) : bool :=
    match (match s with Result i => item (outputs c) i | Temporary i => item (temporaries f) i | _ => None end) with
    | Some declared => may_overlap declared e
    | None => false
    end.

  Fixpoint write_all (held : holdings) (ss : list slot) (es : list encoding) (ms : list M) : option holdings :=
    match ss, es, ms with
    | [], [], [] => Some held
    | s :: ss, e :: es, m :: ms =>
        let kept := filter (fun h => negb (same_slot (fst h) s || overwrites c f s (fst h))) held in
        if can_hold s e then write_all ((s, (e, m)) :: kept) ss es ms else None
    | _, _, _ => None
    end.

  Definition follow_call (held : holdings) (k : call) : option holdings :=
    do g <- item (callees f) (callee k);
    do m <- match task (promise g) with Modular m => Some m | _ => None end;
    do ins <- read_all held (sources k) (inputs (promise g));
    do outs <- of_call t (equals k) m ins;
    if distinct (targets k) then write_all held (targets k) (outputs (promise g)) outs else None.

  Definition hold_input (i : N * encoding) := do m <- of_input t (fst i); Some (Given (fst i), (snd i, m)).

  Definition hold_literal (l : N * (encoding * list Z)) :=
    let (e, n) := (fst (snd l), read_literal (snd l)) in
    if member e n then do m <- of_constant t (fast_residue p e n); Some (Literal (fst l), (e, m)) else None.

  Definition follow_calls : option (list M) :=
    do given <- traverse hold_input (indexed (inputs c));
    do fixed <- traverse hold_literal (indexed (literals f));
    do held <- steps follow_call (each_call f) (given ++ fixed);
    read_all held (map (fun o => Result (fst o)) (indexed (outputs c))) (outputs c).

  Definition track : bool := match follow_calls with Some outs => is_wanted t outs | None => false end.

  Context (denotes : M -> Z) (xs wanted : list Z).

  Notation means := (fun x m => congruent p x (denotes m)).

  Record tracks : Prop := {
    input_tracks : forall i m, of_input t i = Some m -> means (item_or 0 xs i) m;
    constant_tracks : forall z m, of_constant t z = Some m -> means z m;
    call_tracks : forall hints m ys ins outs,
      of_call t hints m ins = Some outs -> Forall2 means ys ins -> Forall2 means (results p m ys) outs;
    wanted_tracks : forall outs, is_wanted t outs = true -> Forall2 means wanted outs
  }.

  Context (Tracks : tracks) (Odd : Z.odd p = true) (Callees : Forall (correct p) (callees f)).

  Definition truly (slots : slot -> option number) (h : slot * (encoding * M)) : Prop :=
    let '(s, (e, m)) := h in exists n, slots s = Some n /\ within e n /\ means (residue p e n) m.

  Lemma read_all_sound slots held ss : Forall (truly slots) held -> forall es ms, read_all held ss es = Some ms ->
    exists ns, traverse slots ss = Some ns /\ Forall2 within es ns /\ Forall2 means (map2 (residue p) es ns) ms.
  Proof.
    intro H. rewrite Forall_forall in H.
    induction ss as [| s ss IH]; intros [| e es] ms; cbn [read_all traverse]; try discriminate.
    { intros [= <-]. exists []. repeat constructor. }
    destruct (find _ _) as [[o [has m]] |] eqn:F; [| discriminate].
    apply find_some in F as [(n & N & W & R)%H <-%same_slot_eq].
    destruct (subset has e) eqn:S; [| discriminate]. destruct (read_all held _ _) eqn:E; intros [= <-].
    destruct (IH _ _ E) as (ns & -> & WS & RS), (subset_true p _ _ _ S W) as [W' R']. cbn [fst]. rewrite N.
    eexists. split; [reflexivity |]. split; constructor; trivial. now rewrite R'.
  Qed.

  Lemma write_all_sound es ns :
    Forall2 within es ns -> forall ss ms slots held held', write_all held ss es ms = Some held' ->
    Forall (truly slots) held -> Forall2 means (map2 (residue p) es ns) ms ->
    Forall (truly (fold_left (write c f) (combine ss ns) slots)) held'.
  Proof.
    induction 1 as [| e n es ns W _ IH]; intros [| s ss] [| m ms] slots held held'; cbn [write_all]; try discriminate;
      [now intros [= <-] |].
    destruct (can_hold s e); [| discriminate]. intros E H R. inversion_clear R. apply (IH _ _ _ _ _ E); trivial.
    constructor.
    - exists n. unfold write. cbn [fst snd]. now rewrite (proj2 (same_slot_eq s s)).
    - rewrite Forall_forall in *. intros [o []] [I%H [A B]%negb_true_iff%orb_false_elim]%filter_In.
      unfold truly, write. cbn [fst snd] in *. now rewrite A, B.
  Qed.

  Lemma means_trans l m ms : Forall2 (congruent p) l m -> Forall2 means m ms -> Forall2 means l ms.
  Proof.
    intro H. revert ms. induction H; intros ms R; inversion_clear R; constructor; auto. etransitivity; eassumption.
  Qed.

  Lemma follow_call_sound slots held k held' : follow_call held k = Some held' -> Forall (truly slots) held ->
    exists slots', run_call c f slots k = Some slots' /\ Forall (truly slots') held'.
  Proof.
    unfold follow_call, run_call. destruct (item _ _) as [g |] eqn:G; [| discriminate].
    destruct (task _) eqn:T; try discriminate.
    destruct (read_all _ _ _) eqn:R; [| discriminate]. destruct (of_call _ _ _ _) eqn:O; [| discriminate].
    destruct (distinct _); [| discriminate].
    intros E H. destruct (read_all_sound _ _ _ H _ _ R) as (ins & -> & W & I).
    destruct (proj1 (Forall_forall _ _) Callees g (nth_error_In _ _ G) ins W) as (outs & -> & V & C).
    unfold computes in C. rewrite T in C. eexists. split; [reflexivity |].
    apply (write_all_sound _ _ V _ _ _ _ _ E H), (means_trans _ _ _ C), (call_tracks Tracks _ _ _ _ _ O I).
  Qed.

  Lemma follow_steps_sound ks :
    forall slots held held', steps follow_call ks held = Some held' -> Forall (truly slots) held ->
    exists slots', steps (run_call c f) ks slots = Some slots' /\ Forall (truly slots') held'.
  Proof.
    induction ks as [| k ks IH]; cbn [steps]; intros slots held held' E H; [injection E as <-; eauto |].
    destruct (follow_call held k) eqn:K; [| discriminate]. destruct (follow_call_sound _ _ _ _ K H) as (next & -> & N).
    eauto.
  Qed.

  Lemma traverse_indexed {A B} (g : N * A -> option B) (Q : B -> Prop) l m :
    traverse g (indexed l) = Some m -> (forall i a b, item l i = Some a -> g (i, a) = Some b -> Q b) -> Forall Q m.
  Proof.
    intros E H. assert (G : forall x b, In x (indexed l) -> g x = Some b -> Q b).
    { intros x b [n I]%In_nth_error. rewrite <- (Nnat.Nat2N.id n) in I. fold (item (indexed l) (N.of_nat n)) in I.
      rewrite indexed_item in I. destruct (item l _) eqn:L; [injection I as <-; eauto | easy]. }
    clear H. revert m E. induction (indexed l); cbn in *; intros m E; succeeded E; constructor; eauto.
  Qed.

  Lemma track_sound ins : track = true -> Forall2 within (inputs c) ins -> xs = map2 (residue p) (inputs c) ins ->
    exists outs, run_formula c f ins = Some outs /\ Forall2 within (outputs c) outs
      /\ Forall2 (congruent p) (map2 (residue p) (outputs c) outs) wanted.
  Proof.
    unfold track, follow_calls, run_formula. set (start := fun s : slot => _). intros E W X.
    destruct (traverse hold_input _) as [given |] eqn:G; [| discriminate].
    destruct (traverse hold_literal _) as [fixed |] eqn:L; [| discriminate].
    destruct (steps follow_call _ _) as [held |] eqn:S; [| discriminate].
    destruct (read_all _ _ _) as [ms |] eqn:R; [| discriminate].
    destruct (follow_steps_sound _ start _ _ S) as (slots & -> & H); [apply Forall_app; split |].
    - apply (traverse_indexed _ _ _ _ G). unfold hold_input. cbn [fst snd]. intros i e b I.
      destruct (of_input t i) eqn:O; intros [= <-]. destruct (item_Forall2 _ _ _ _ _ W I) as (n & N & V).
      exists n. split; [exact N | split; [exact V |]]. rewrite <- (input_tracks Tracks _ _ O), X. apply congruent_eq.
      revert I N. clear - W. unfold item, item_or. generalize (N.to_nat i).
      induction W; intros []; cbn; auto; congruence.
    - apply (traverse_indexed _ _ _ _ L). unfold hold_literal. cbn [fst snd]. intros i l b I.
      destruct (member _ _) eqn:V; [| discriminate]. destruct (of_constant _ _) eqn:O; intros [= <-].
      exists (read_literal l). cbn [start]. rewrite I, <- (constant_tracks Tracks _ _ O).
      auto using member_true, fast_residue_congruent.
    - destruct (read_all_sound _ _ _ H _ _ R) as (outs & T & V & D). exists outs. split; [| split; trivial].
      + rewrite <- T. clear. induction (indexed _) as [| o l IH]; cbn [map traverse]; now rewrite ?IH.
      + generalize wanted (wanted_tracks Tracks _ E). clear - D.
        induction D; intros ys Y; inversion_clear Y; constructor; auto. etransitivity; [| symmetry]; eassumption.
  Qed.
End Calls.
