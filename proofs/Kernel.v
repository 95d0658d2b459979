(** Kernels, and what they do to machine words. *)

From Limbsmith Require Export Contract.

(** * Syntax *)

Definition name := N.
Bind Scope N_scope with name.

Inductive array := Input (i : N) | Output (i : N) | Local (i : N).

(** A constant plus a multiple of each enclosing loop's counter, outermost first. *)
Record index := At { offset : Z; strides : list Z }.

Inductive op :=
| Const (word : Z)
| Load (a : array) (i : index)
| AddLow (a b : name)
| SubLow (a b : name)
| MulLow (a b : name)
| ShiftLeft (a : name) (count : N)
| ShiftRight (a : name) (count : N)
| ShiftRightSigned (a : name) (count : N)
| Low (a : name) (count : N)
| Or (a b : name)
| ZeroExtend (a : name)
| SignExtend (a : name)
| Truncate (a : name)
| NonZero (a : name)
| Mask (a : name)
| Select (mask if_set if_clear : name).

(** Hints advise the checker. They have no effect on a run, so the theorem holds whatever they say. *)
Inductive atom :=
  Unwrapped (v : name) | Wrapped (v : name) | Cell (a : array) (i : index) | Whole (input : N) | Ghost (g : N).

Record summand := Term { multiplier : Z; multiplier_shift : N; factors : list atom }.

Inductive hint :=
| Define (ghost : N) (sum : list summand)
| Learn (sum : list summand)
| Wrap (v : name)
| Divisible (v : name) (bits : N)
| Cases (v : name)
| Dropped (output : N) (sum : list summand).

Inductive statement :=
| Assign (bits : N) (result : name) (o : op)
| AddCarry (bits : N) (sum carry a b carry_in : name)
| SubBorrow (bits : N) (difference borrow a b borrow_in : name)
| MulWide (bits : N) (low high a b : name)
| Store (a : array) (i : index) (v : name)
| Loop (start stop : index) (body : list statement)
| Hint (h : hint).

Inductive local := Scratch (bits length : N) | ProofOnly (bits length : N) | Table (bits : N) (words : list Z).

(** A parameter that is read and written is both an input and an output. [in_place] has these pairs. *)
Record kernel := Kernel { in_place : list (N * N); locals : list local; body : list statement }.

(** * Loops *)

Definition position (counters : list Z) (i : index) : Z :=
  fold_right Z.add (offset i) (map2 Z.mul (strides i) counters).

Definition count_up (start stop : Z) : list Z := map (fun n => start + Z.of_nat n) (seq 0 (Z.to_nat (stop - start))).

(** Every statement but the loops, in the order in which they run, each with the counters of the loops around it. *)
Fixpoint unroll (counters : list Z) (s : statement) : list (list Z * statement) :=
  match s with
  | Loop start stop body =>
      flat_map (fun n => flat_map (unroll (counters ++ [n])) body)
        (count_up (position counters start) (position counters stop))
  | _ => [(counters, s)]
  end.

(** * Words *)

Record word := Word { width : N; unsigned : Z }.

Definition word_of (bits : N) (x : Z) : word := Word bits (x mod pow2 bits).

Definition signed (w : word) : Z :=
  if unsigned w <? pow2 (width w - 1) then unsigned w else unsigned w - pow2 (width w).

(** A limb whose bounds reach below zero is held in two's complement. *)
Definition read_limb (l : limb) (w : word) : Z := if least (bounds l) <? 0 then signed w else unsigned w.

(** * Memory *)

Definition locate (counters : list Z) (i : index) : option N :=
  let n := position counters i in if n <? 0 then None else Some (Z.to_N n).

Definition same_array (a b : array) : bool :=
  match a, b with Input i, Input j | Output i, Output j | Local i, Local j => (i =? j)%N | _, _ => false end.

(** The width and the length of an array that may be stored to. *)
Definition writable (c : contract) (k : kernel) (a : array) : option (N * N) :=
  match a with
  | Input _ => None
  | Output i => do e <- item (outputs c) i; Some (word_bits e, N.of_nat (length (limbs e)))
  | Local i =>
      do l <- item (locals k) i; match l with Scratch w n | ProofOnly w n => Some (w, n) | Table _ _ => None end
  end.

Definition may_store (c : contract) (k : kernel) (a : array) (i bits : N) : bool :=
  match writable c k a with Some (w, n) => (bits =? w)%N && (i <? n)%N | None => false end.

(** The outputs that may be the same object as [a]. *)
Definition aliases (c : contract) (a : array) : list array :=
  match (match a with Input i => item (inputs c) i | _ => None end) with
  | Some e => map (fun o => Output (fst o)) (filter (fun o => may_overlap e (snd o)) (indexed (outputs c)))
  | None => []
  end.

(** The array whose stores are seen in [a]. *)
Definition home (k : kernel) (a : array) : array :=
  match find (fun p => same_array a (Input (fst p))) (in_place k) with Some p => Output (snd p) | None => a end.

Section Memory.
  Context {T : Type} (c : contract) (k : kernel) (given : array -> list T) (stored : array -> N -> option T).

  Definition peek (a : array) (i : N) : option T :=
    match stored (home k a) i with Some w => Some w | None => item (given a) i end.

  (** To read a limb of an input that another parameter may have overwritten is an error. So a run that ends well
      gives the same result when an output is the same object as an input. *)
  Definition load (a : array) (i : N) : option T :=
    if existsb (fun o => is_some (stored o i) && negb (same_array o (home k a))) (aliases c a) then None else peek a i.
End Memory.

Definition on_entry {T} (arguments tables : list (list T)) (a : array) : list T :=
  match a with Input i => item_or [] arguments i | Local i => item_or [] tables i | Output _ => [] end.

Definition table_words (l : local) : list word :=
  match l with Table bits words => map (word_of bits) words | _ => [] end.

(** * Running *)

Record machine := Machine { registers : name -> word; stored : array -> N -> option word }.

Definition assign (v : name) (w : word) (m : machine) : machine :=
  Machine (fun u => if (u =? v)%N then w else registers m u) (stored m).

Definition store (a : array) (i : N) (w : word) (m : machine) : machine :=
  Machine (registers m) (fun b j => if same_array b a && (j =? i)%N then Some w else stored m b j).

(** The result of an operation, before it is cut to its width. *)
Definition operate (get : name -> word) (fetch : array -> index -> option word) (o : op) : option Z :=
  let u v := unsigned (get v) in
  match o with
  | Const word => Some word
  | Load a i => do w <- fetch a i; Some (unsigned w)
  | AddLow a b => Some (u a + u b)
  | SubLow a b => Some (u a - u b)
  | MulLow a b => Some (u a * u b)
  | ShiftLeft a count => Some (u a * pow2 count)
  | ShiftRight a count => Some (u a / pow2 count)
  | ShiftRightSigned a count => Some (signed (get a) / pow2 count)
  | Low a count => Some (u a mod pow2 count)
  | Or a b => Some (Z.lor (u a) (u b))
  | ZeroExtend a | Truncate a => Some (u a)
  | SignExtend a => Some (signed (get a))
  | NonZero a => Some (if u a =? 0 then 0 else 1)
  | Mask a => Some (if signed (get a) <? 0 then -1 else 0)
  | Select mask a b => Some (Z.lor (Z.land (u mask) (u a)) (Z.land (Z.lnot (u mask)) (u b)))
  end.

Definition step (c : contract) (k : kernel) (given : array -> list word) (m : machine) (s : list Z * statement) :=
  let u v := unsigned (registers m v) in
  let fetch a i := do i <- locate (fst s) i; load c k given (stored m) a i in
  let pair low bits high high_bits x y := Some (assign high (word_of high_bits y) (assign low (word_of bits x) m)) in
  match snd s with
  | Assign bits result o => do x <- operate (registers m) fetch o; Some (assign result (word_of bits x) m)
  | AddCarry bits sum carry a b carry_in => let x := u a + u b + u carry_in in pair sum bits carry 1%N x (x / pow2 bits)
  | SubBorrow bits difference borrow a b borrow_in =>
      let x := u a - u b - u borrow_in in pair difference bits borrow 1%N x (- (x / pow2 bits))
  | MulWide bits low high a b => let x := u a * u b in pair low bits high bits x (x / pow2 bits)
  | Store a i v =>
      do i <- locate (fst s) i;
      if may_store c k a i (width (registers m v)) then Some (store a i (registers m v) m) else None
  | Loop _ _ _ | Hint _ => Some m
  end.

Definition read_output (m : machine) (o : N * encoding) : option number :=
  traverse (fun l => do w <- stored m (Output (fst o)) (fst l); Some (read_limb (snd l) w)) (indexed (limbs (snd o))).

Definition run_kernel (c : contract) (k : kernel) (ins : list number) : option (list number) :=
  let given := on_entry (map2 (fun e => map (word_of (word_bits e))) (inputs c) ins) (map table_words (locals k)) in
  do m <- steps (step c k given) (flat_map (unroll []) (body k)) (Machine (fun _ => Word 0 0) (fun _ _ => None));
  traverse (read_output m) (indexed (outputs c)).

Definition of_kernel (c : contract) (k : kernel) : function := Function c (run_kernel c k).
