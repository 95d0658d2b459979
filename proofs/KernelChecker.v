(** Follows every path of a kernel from its inputs to its goal. *)

From Limbsmith Require Export Goal Form.

(** The integers of [i], if they are few. *)
Definition few_values (i : interval) : option (list Z) :=
  if most i - least i <? 4 then Some (filter (has i) (map (Z.add (least i)) [0; 1; 2; 3])) else None.

Lemma few_values_complete i l x : few_values i = Some l -> contains i x -> In x l.
Proof.
  unfold few_values. destruct (Z.ltb_spec (most i - least i) 4); [| easy]. intros E X.
  apply (f_equal (fun o => match o with Some l => l | None => [] end)) in E as <-.
  apply filter_In. split; [| now apply has_spec]. destruct X. cbn [map In]. lia.
Qed.

Definition case_split (s : statement) : option name := match s with Hint (Cases v) => Some v | _ => None end.

Section Follow.
  Context (headroom : N) (p : Z) (c : contract) (k : kernel).

  Fixpoint follow (ins : list parameter) (given : array -> list symbol) (wholes : list var)
      (rest : list (list Z * statement)) (here : path) : prover unit :=
    match rest with
    | [] => outs <~ for_each (final_output here) (indexed (outputs c)) ;; show_goal headroom p ins (task c) outs
    | (counters, s) :: rest =>
        match case_split s with
        | Some v =>
            x <~ need (value_of here v) ;; i <~ range (snd x) ;; zs <~ need (few_values i) ;;
            by_cases (snd x) zs (fun z => suppose (snd x) z ;; follow ins given wholes rest here)
        | None => there <~ execute c k given wholes counters here s ;; follow ins given wholes rest there
        end
    end.

  Definition prove_kernel : prover unit :=
    ins <~ for_each new_input (inputs c) ;; tables <~ for_each new_table (locals k) ;;
    follow ins (on_entry (map words_of ins) tables) (map whole ins) (flat_map (unroll []) (body k))
      (Path empty empty empty empty).

  Context (Odd : Z.odd p = true) (ns : list number).

  Let ends_well (actual : array -> list word) (rest : list (list Z * statement)) (m : machine) : Prop :=
    exists outs, (do m <- steps (step c k actual) rest m; traverse (read_output m) (indexed (outputs c))) = Some outs
      /\ Forall2 within (outputs c) outs /\ computes p c ns outs.

  Lemma follow_rule ins given wholes actual rest : forall here m,
    ensures (fun r => describes r (inputs c) ns ins /\ given_agree given actual r /\ related r here m)
      (follow ins given wholes rest here) (fun _ _ => ends_well actual rest m).
  Proof.
    induction rest as [| [counters s] rest IH]; intros here m; cbn [follow].
    - next outs by (final_outputs_rule here m). eapply weaken_rule; [now apply show_goal_rule |].
      intros ? r [(I & _ & _ & C) O] G. destruct (O C) as (ms & R & W & D). exists ms. auto.
    - destruct (case_split s) as [v |] eqn:S.
      + destruct s as [| | | | | | []]; try easy. next x. next i. next zs. apply by_cases_rule.
        { assume r. eapply few_values_complete; eassumption. }
        intro z. next ? by suppose_rule; [tauto |]. eapply strengthen_rule; [apply (IH here m) | tauto].
      + next there by (execute_rule c k given wholes counters here actual m). unfold ends_well. cbn [steps].
        destruct (step _ _ _ _ _) as [n |].
        * eapply strengthen_rule; [apply (IH there n) |]. intros r [(I & G & R) E].
          now destruct (E G R) as (? & [= <-] & ?).
        * apply absurd_rule. intros r [(I & G & R) E]. now destruct (E G R) as (? & ? & _).
  Qed.

  Lemma prove_kernel_sound : accepts prove_kernel = true -> Forall2 within (inputs c) ns ->
    exists outs, run_kernel c k ns = Some outs /\ Forall2 within (outputs c) outs /\ computes p c ns outs.
  Proof.
    intros A W. revert A. apply accepts_rule. unfold prove_kernel.
    next ins by (new_inputs_rule _ _ W). next tables by new_tables_rule.
    eapply strengthen_rule; [apply follow_rule |]. intros r [[_ D] T]. repeat split; trivial.
    - intro a. rewrite T, (describes_words _ _ _ _ D). apply on_entry_map.
    - intros v s. unfold value_of. cbn [values]. now rewrite get_empty.
    - intros a i. unfold cell, row. cbn [cells]. now rewrite !get_empty.
  Qed.
End Follow.

Definition check_kernel (p : Z) (c : contract) (k : kernel) : bool :=
  if sensible p c && well_formed c k then accepts (prove_kernel 16777216 p c k) else false.
