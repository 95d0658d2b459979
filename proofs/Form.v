(** Checks that a kernel is well formed: widths agree, and values are assigned once and used in their scope.

    No theorem depends on this. It makes the checker refuse what no printer could print. *)

From Limbsmith Require Export Kernel Basics.

Inductive life := Live (bits : N) (is_mask : bool) | Ended.

Definition assigned (s : statement) : list (name * N) :=
  match s with
  | Assign bits result _ => [(result, bits)]
  | AddCarry bits low flag _ _ _ | SubBorrow bits low flag _ _ _ => [(low, bits); (flag, 1%N)]
  | MulWide bits low high _ _ => [(low, bits); (high, bits)]
  | _ => []
  end.

Section Form.
  Context (c : contract) (k : kernel).
  Local Open Scope N_scope.

  Definition readable_bits (a : array) : option N :=
    match a with
    | Input i => option_map word_bits (item (inputs c) i)
    | Local i =>
        do l <- item (locals k) i;
        match l with Scratch bits _ | Table bits _ => Some bits | ProofOnly _ _ => None end
    | Output _ => None
    end.

  Section Statement.
    Context (depth : nat) (lives : table life).

    Definition has_width (test : N -> bool) (v : name) : bool :=
      match get lives (key v) with Some (Live bits _) => test bits | _ => false end.

    Definition usable : name -> bool := has_width (fun _ => true).

    Definition in_loops (i : index) : bool := (length (strides i) <=? depth)%nat.

    Definition op_ok (bits : N) (o : op) : bool :=
      let alike vs := (1 <? bits) && forallb (has_width (N.eqb bits)) vs in
      match o with
      | Const word => (0 <=? word)%Z && (shr word bits =? 0)%Z
      | Load a i => in_loops i && match readable_bits a with Some w => w =? bits | None => false end
      | AddLow a b | SubLow a b | MulLow a b | Or a b => alike [a; b]
      | ShiftLeft a count | ShiftRight a count | ShiftRightSigned a count | Low a count => alike [a] && (count <? bits)
      | ZeroExtend a => has_width (fun w => w <? bits) a
      | SignExtend a => has_width (fun w => (1 <? w) && (w <? bits)) a
      | Truncate a => (1 <? bits) && has_width (N.ltb bits) a
      | NonZero a => (bits =? 1) && usable a
      | Mask a => (1 <? bits) && has_width (fun w => (w =? 1) || (w =? bits)) a
      | Select mask a b =>
          alike [mask; a; b] && match get lives (key mask) with Some (Live _ is_mask) => is_mask | _ => false end
      end.

    Definition atom_ok (a : atom) : bool :=
      match a with Unwrapped v | Wrapped v => usable v | Cell _ i => in_loops i | _ => true end.

    Definition statement_ok (s : statement) : bool :=
      let words bits vs := (2 <=? bits) && (bits <=? 64) && forallb (has_width (N.eqb bits)) vs in
      match s with
      | Assign bits _ o => (1 <=? bits) && (bits <=? 128) && op_ok bits o
      | AddCarry bits _ _ a b flag | SubBorrow bits _ _ a b flag => words bits [a; b] && has_width (N.eqb 1) flag
      | MulWide bits _ _ a b => words bits [a; b]
      | Store a i v =>
          in_loops i && match writable c k a with Some (bits, _) => has_width (N.eqb bits) v | None => false end
      | Loop start stop _ => in_loops start && in_loops stop
      | Hint (Wrap v | Divisible v _ | Cases v) => usable v
      | Hint (Define _ sum | Learn sum | Dropped _ sum) => forallb (fun t => forallb atom_ok (factors t)) sum
      end.
  End Statement.

  Definition declare (is_mask : bool) (lives : table life) (v : name * N) : option (table life) :=
    if get lives (key (fst v)) then None else Some (set lives (key (fst v)) (Live (snd v) is_mask)).

  Fixpoint walk (depth : nat) (lives : table life) (s : statement) : option (table life) :=
    if statement_ok depth lives s then
      match s with
      | Loop _ _ body =>
          do lives <- fold_left (fun lives s => do lives <- lives; walk (S depth) lives s) body (Some lives);
          Some (fold_left (fun lives v => set lives (key (fst v)) Ended) (flat_map assigned body) lives)
      | _ => steps (declare (match s with Assign _ _ (Mask _) => true | _ => false end)) (assigned s) lives
      end
    else None.

  Definition well_formed : bool := is_some (steps (walk 0) (body k) empty).
End Form.
