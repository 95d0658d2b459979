(** The two kinds of meaning in a formula: an exponent of its one input, or a polynomial in its nodes. *)

From Limbsmith Require Export Calls Expansion.

(** * Powers *)

Definition next_exponent (m : modular) (ins : list N) : option N :=
  match m, ins with
  | Convert, [a] => Some a
  | Square, [a] => Some (a + a)
  | Product, [a; b] => Some (a + b)
  | Power (Zpos e), [a] => Some (a * Npos e)
  | _, _ => None
  end%N.

Definition exponents (target : Z) : tracker N := {|
  of_input i := if (i =? 0)%N then Some 1%N else None;
  of_constant _ := None;
  of_call _ m ins := do e <- next_exponent m ins; if Z.of_N e <=? target then Some [e] else None;
  is_wanted outs := match outs with [e] => Z.of_N e =? target | _ => false end
|}.

Lemma exponents_track p target xs :
  tracks (exponents target) p (fun e => item_or 0 xs 0 ^ Z.of_N e) xs (results p (Power target) xs).
Proof.
  split; cbn [exponents of_input of_constant of_call is_wanted]; [| easy | |].
  - intros i m. destruct (N.eqb_spec i 0) as [-> |]; intros [= <-]. now rewrite Z.pow_1_r.
  - intros _ m ys ins outs. destruct (next_exponent m ins) as [e |] eqn:E; [| easy].
    destruct (_ <=? _); intros [= <-] H.
    unfold next_exponent in E. succeeded E; repeat (inversion_clear H as [| ? ? ? ? ? T]; rename T into H);
      constructor; trivial; rewrite ?N2Z.inj_add, ?N2Z.inj_mul, ?Z.pow_add_r, ?Z.pow_mul_r by apply N2Z.is_nonneg;
      now (apply mul_congruent || apply congruent_pow).
  - intros [| e []]; try easy. intros <-%Z.eqb_eq. now constructor.
Qed.

(** * Polynomials *)

Definition node_variable (i : N) : polynomial := [(of_Z 1, [xO (key i)])].

Definition input_variable (i : N) : polynomial := [(of_Z 1, [xI (key i)])].

Section Residues.
  (** [named] has the nodes that hints name. *)
  Context (p : Z) (e : expression) (named : list N).

  Definition stop_at (meaning : polynomial) (root i : N) (n : node) : option polynomial :=
    match n with
    | Argument j => Some (input_variable j)
    | _ =>
        if existsb (Pos.eqb (xO (key i))) (variables meaning) || (negb (i =? root)%N && existsb (N.eqb i) named)
        then Some (node_variable i) else None
    end.

  (** Whether [meaning] is node [root], when that is expanded down to the nodes in [meaning] or in hints. *)
  Definition confirm (meaning : polynomial) (root : N) : bool :=
    match expand_root p (nodes e) (stop_at meaning root) root with
    | Some q => match reduce p (subtract q meaning) with [] => true | _ => false end
    | None => false
    end.

  Fixpoint rename (outs : list polynomial) (hints : list N) : option (list polynomial) :=
    match outs, hints with
    | q :: outs, i :: hints =>
        if confirm q i then do rest <- rename outs hints; Some (node_variable i :: rest) else None
    | _, _ => Some outs
    end.

  Definition residues : tracker polynomial := {|
    of_input i := Some (input_variable i);
    of_constant z := Some (reduce p [(of_Z z, [])]);
    of_call hints m ins := do g <- expression_of p m; do outs <- apply_to p g (item ins); rename outs hints;
    is_wanted outs := all2 confirm outs (roots e)
  |}.

  Context (xs : list Z).

  Let node_at := item_or 0 (node_values (nodes e) xs).

  Let r : valuation :=
    fun x => match x with xO k => node_at (Pos.pred_N k) | xI k => item_or 0 xs (Pos.pred_N k) | xH => 0 end.

  Lemma eval_node_variable i : eval r (node_variable i) = node_at i.
  Proof. unfold node_variable. evaluated. cbn [r]. rewrite N.pos_pred_succ. ring. Qed.

  Lemma eval_input_variable i : eval r (input_variable i) = item_or 0 xs i.
  Proof. unfold input_variable. evaluated. cbn [r]. rewrite N.pos_pred_succ. ring. Qed.

  Lemma confirm_true meaning root : confirm meaning root = true -> congruent p (node_at root) (eval r meaning).
  Proof.
    unfold confirm. destruct (expand_root _ _ _ _) as [q |] eqn:E; [| easy]. apply (expand_root_sound _ _ _ r xs) in E.
    - generalize (reduce_congruent p r (subtract q meaning)). destruct (reduce _ _); [| easy]. rewrite eval_subtract.
      intros [k K]%congruent_witness _. etransitivity; [exact E |]. apply (congruent_by (- k)). cbn [eval] in K. lia.
    - intros i n leaf I L. apply congruent_eq. unfold stop_at in L. succeeded L; rewrite ?eval_node_variable; trivial.
      now rewrite eval_input_variable, (node_values_item _ _ _ _ I).
  Qed.

  Lemma residues_track : tracks residues p (eval r) xs (evaluate e xs).
  Proof.
    split; cbn [residues of_input of_constant of_call is_wanted].
    - intros i m [= <-]. now rewrite eval_input_variable.
    - intros z m E. replace m with (reduce p [(of_Z z, [])]) by congruence. rewrite reduce_congruent.
      apply congruent_eq. evaluated. ring.
    - intros hints m ys ins outs. destruct (expression_of p m) as [g |] eqn:G; [| easy].
      rewrite (expression_of_results _ _ _ _ G).
      destruct (apply_to _ _ _) as [qs |] eqn:A; [| easy]. intros R I. apply (apply_to_sound _ _ _ r ys) in A.
      + revert hints outs R.
        induction A as [| y q zs qs Y A IH]; intros [| i hints] outs R; cbn [rename] in R; succeeded R; eauto.
        constructor; eauto. rewrite eval_node_variable, Y. symmetry. now apply confirm_true.
      + intro j. unfold item, item_or. generalize (N.to_nat j). clear - I.
        induction I; intros [] q; cbn; auto; congruence.
    - intros outs H%all2_true. unfold evaluate. induction H; constructor; trivial. now apply confirm_true.
  Qed.
End Residues.

Definition track_operation (p : Z) (c : contract) (f : formula) (m : modular) : bool :=
  match expression_of p m, m with
  | Some e, _ => track (residues p e (flat_map equals (calls f))) p c f
  | None, Power target => track (exponents target) p c f
  | None, _ => false
  end.

Definition check_formula (p : Z) (c : contract) (f : formula) : bool :=
  if sensible p c then match task c with Modular m => track_operation p c f m | _ => false end else false.
