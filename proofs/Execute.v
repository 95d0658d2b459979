(** Runs one statement on unknown integers. *)

From Limbsmith Require Export Operations Tighten.

Record path := Path {
  values : table symbol;
  cells : table (table symbol);
  ghosts : table var;
  (** For each output, what a hint says that it leaves out of its value. *)
  dropped : table polynomial
}.

Definition array_key (a : array) : positive :=
  match a with Input i => (key i)~0~0 | Local i => (key i)~1~0 | Output i => (key i)~1 end%positive.

Definition row (p : path) (a : array) : table symbol :=
  match get (cells p) (array_key a) with Some t => t | None => empty end.

Definition cell (p : path) (a : array) (i : N) : option symbol := get (row p a) (key i).

Definition value_of (p : path) (v : name) : option symbol := get (values p) (key v).

Definition with_value (v : name) (s : symbol) (p : path) : path :=
  Path (set (values p) (key v) s) (cells p) (ghosts p) (dropped p).

Definition with_cell (a : array) (i : N) (s : symbol) (p : path) : path :=
  Path (values p) (set (cells p) (array_key a) (set (row p a) (key i) s)) (ghosts p) (dropped p).

Lemma cell_with_cell p a i s b j :
  cell (with_cell a i s p) b j = if same_array b a && (j =? i)%N then Some s else cell p b j.
Proof.
  assert (K : (array_key b =? array_key a)%positive = same_array b a) by (destruct a, b; cbn; auto using key_eqb).
  unfold cell, row at 1. cbn [with_cell cells]. rewrite get_set, <- K.
  destruct (Pos.eqb_spec (array_key b) (array_key a)) as [E |]; trivial. unfold row. now rewrite get_set, key_eqb, E.
Qed.

Definition cells_agree (r : valuation) (p : path) (m : machine) : Prop :=
  forall a i, stored m a i = option_map (word_at r) (cell p a i).

(** The invariant: each word of the machine is congruent to its variable. *)
Definition related (r : valuation) (p : path) (m : machine) : Prop :=
  values_agree (value_of p) (registers m) r /\ cells_agree r p m.

Lemma assign_related r p m v bits x y :
  related r p m -> congruent (pow2 bits) x (r y) -> related r (with_value v (bits, y) p) (assign v (word_of bits x) m).
Proof.
  intros [V C] E. split; trivial. intros u s. unfold value_of. cbn [with_value values assign registers].
  rewrite get_set, key_eqb. destruct (u =? v)%N; [intros [= <-]; now apply same_word | apply V].
Qed.

Section Execute.
  (** [given] has the words of the inputs and the tables, and [wholes] the value of each input. *)
  Context (c : contract) (k : kernel) (given : array -> list symbol) (wholes : list var) (counters : list Z) (p : path).

  Definition read_atom (a : atom) : prover var :=
    match a with
    | Wrapped v => exactly (value_of p) v
    | Unwrapped v => need (option_map snd (value_of p v))
    | Cell a i => need (do i <- locate counters i; option_map snd (peek k given (cell p) a i))
    | Whole i => need (item wholes i)
    | Ghost g => need (get (ghosts p) (key g))
    end.

  Definition read_summand (t : summand) : prover term :=
    m <~ for_each read_atom (factors t) ;; ret (scaled (multiplier t) (multiplier_shift t), join m []).

  Definition read_sum (sum : list summand) : prover polynomial :=
    terms <~ for_each read_summand sum ;; ret (collect terms).

  (** [Cases] is left to the caller. *)
  Definition take_hint (h : hint) : prover path :=
    match h with
    | Define g sum =>
        q <~ read_sum sum ;; x <~ ghost q ;; ret (Path (values p) (cells p) (set (ghosts p) (key g) x) (dropped p))
    | Learn sum => q <~ read_sum sum ;; learn q ;; ret p
    | Divisible v bits => s <~ need (value_of p v) ;; divide_exactly (snd s) bits ;; ret p
    | Dropped o sum => q <~ read_sum sum ;; ret (Path (values p) (cells p) (ghosts p) (set (dropped p) (key o) q))
    | Cases _ => ret p
    | Wrap v => s <~ need (value_of p v) ;; x <~ as_unsigned s ;; ret (with_value v (fst s, x) p)
    end.

  (** Splits [whole] at [bits] into two results. [sign] is -1 for a borrow. *)
  Definition assign_pair (low high : name) (bits high_bits : N) (sign : Z) (whole : polynomial) : prover path :=
    x <~ define whole ;; parts <~ split_at x bits ;; top <~ define [(of_Z sign, [snd parts])] ;;
    ret (with_value high (high_bits, top) (with_value low (bits, fst parts) p)).

  Definition fetch (a : array) (i : index) : option symbol := do i <- locate counters i; load c k given (cell p) a i.

  Definition execute (s : statement) : prover path :=
    let word := exactly (value_of p) in
    match s with
    | Assign bits result o => x <~ prove_op (value_of p) fetch bits o ;; ret (with_value result (bits, x) p)
    | AddCarry bits sum carry a b carry_in =>
        x <~ word a ;; y <~ word b ;; z <~ word carry_in ;;
        assign_pair sum carry bits 1 1 [(of_Z 1, [x]); (of_Z 1, [y]); (of_Z 1, [z])]
    | SubBorrow bits difference borrow a b borrow_in =>
        x <~ word a ;; y <~ word b ;; z <~ word borrow_in ;;
        assign_pair difference borrow bits 1 (-1) [(of_Z 1, [x]); (of_Z (-1), [y]); (of_Z (-1), [z])]
    | MulWide bits low high a b => x <~ word a ;; y <~ word b ;; assign_pair low high bits bits 1 [(of_Z 1, [x; y])]
    | Store a i v =>
        i <~ need (locate counters i) ;; s <~ need (value_of p v) ;; require (may_store c k a i (fst s)) ;;
        ret (with_cell a i s p)
    | Loop _ _ _ => fail
    | Hint h => take_hint h
    end.

  Context (actual : array -> list word) (m : machine).

  Definition given_agree (r : valuation) : Prop := forall a, actual a = map (word_at r) (given a).

  Let word_rule := exactly_rule (value_of p) (registers m).

  Hint Resolve word_rule : rules.

  Lemma read_sum_rule P sum : ensures P (read_sum sum) (fun _ _ => True).
  Proof.
    unfold read_sum. next ? by (for_each_rule (fun _ _ _ => True)); [intros t _ | apply any_rule].
    unfold read_summand. next ? by (for_each_rule (fun _ _ _ => True)); [intros [] _ | apply any_rule];
      cbn [read_atom]; now last x r.
  Qed.

  Hint Resolve read_sum_rule : rules.

  Lemma take_hint_rule P h : ensures P (take_hint h) (fun q r => related r p m -> related r q m).
  Proof.
    destruct h; cbn [take_hint]; try (onward; apply ret_rule; intros r _ R; exact R).
    next s. next x. apply ret_rule. intros r [[_ S] X] [V C]. split; trivial. intros u t. unfold value_of.
    cbn [with_value values].
    rewrite get_set, key_eqb. destruct (N.eqb_spec u v) as [-> |]; [intros [= <-] | apply V].
    rewrite (V _ _ S). apply same_word. cbn [snd]. rewrite X. symmetry. apply congruent_mod.
  Qed.

  Lemma assign_pair_rule P low high bits high_bits sign whole :
    ensures P (assign_pair low high bits high_bits sign whole) (fun q r => related r p m -> forall x y,
      x = eval r whole -> y = sign * (x / pow2 bits) ->
      related r q (assign high (word_of high_bits y) (assign low (word_of bits x) m))).
  Proof.
    unfold assign_pair. next z. next parts. next top. apply ret_rule. intros r [[[_ <-] [L H]] T] R x y -> ->.
    repeat apply assign_related; trivial.
    - rewrite L. symmetry. apply congruent_mod.
    - apply congruent_eq. rewrite T, <- H. evaluated. ring.
  Qed.

  Lemma load_agrees r a i : given_agree r -> cells_agree r p m ->
    load c k actual (stored m) a i = option_map (word_at r) (load c k given (cell p) a i).
  Proof.
    intros G C. unfold load, peek. induction (aliases c a) as [| o l IH]; cbn [existsb].
    - rewrite C, G, item_map. now destruct (cell p _ i).
    - rewrite (C o). now destruct (cell p o i), (same_array o _).
  Qed.

  Hint Resolve take_hint_rule assign_pair_rule : rules.

  Lemma execute_rule P s : ensures P (execute s) (fun q r =>
    given_agree r -> related r p m -> exists n, step c k actual m (counters, s) = Some n /\ related r q n).
  Proof.
    destruct s; cbn [execute step fst snd].
    2-4: onward; eapply weaken_rule; [apply assign_pair_rule |]; cbv beta; intros q r ? Q G R; conjuncts;
      eexists; (split; [reflexivity |]); apply (Q R); [evaluated | ring];
      repeat match goal with H : _ -> _ = _ |- _ => rewrite (H (proj1 R)); clear H end; ring.
    - next y by (prove_op_rule _ _ (registers m)
        (fun a i => do i <- locate counters i; load c k actual (stored m) a i)).
      apply ret_rule. intros r [_ O] G R. destruct O as (x & -> & X); [apply R | | eauto using assign_related].
      unfold fetch. intros a i s. destruct (locate _ _); [| easy]. rewrite (load_agrees r _ _ G (proj2 R)).
      now intros ->.
    - next j. next s. next ?. apply ret_rule. intros r [[[_ ->] S] M] G [V C]. rewrite (V _ _ S).
      cbn [word_at word_of width]. rewrite M. eexists. repeat split; trivial.
      intros b n. cbn [store stored]. rewrite cell_with_cell. now destruct (_ && _).
    - apply fail_rule.
    - last q r. eauto.
  Qed.
End Execute.
