(** Polynomials, as lists of terms in rising order. Soundness never depends on the order. *)

From Limbsmith Require Export Coefficient.

(** The lowest bit marks a variable that exists only in the proof. The rest is a serial number. *)
Definition var := positive.

Definition is_ghost (x : var) : bool := match x with xI _ => true | _ => false end.

(** Ghosts lie above all other variables, so that they are expanded first. *)
Definition compare_vars (x y : var) : comparison :=
  match x, y with xI _, xO _ => Gt | xO _, xI _ => Lt | _, _ => (x ?= y)%positive end.

(** The greatest variable comes first. *)
Definition monomial := list var.

Definition term := (coefficient * monomial)%type.

Definition polynomial := list term.

Definition valuation := var -> Z.

Fixpoint product (r : valuation) (m : monomial) : Z := match m with [] => 1 | x :: m => r x * product r m end.

Definition eval_term (r : valuation) (t : term) : Z := amount (fst t) * product r (snd t).

Fixpoint eval (r : valuation) (p : polynomial) : Z := match p with [] => 0 | t :: p => eval_term r t + eval r p end.

Ltac evaluated := cbn [eval]; unfold eval_term; cbn [product fst snd]; autorewrite with eval.

Fixpoint compare_monomials (a b : monomial) : comparison :=
  match a, b with
  | [], [] => Eq
  | [], _ => Lt
  | _, [] => Gt
  | x :: a, y :: b => match compare_vars x y with Eq => compare_monomials a b | order => order end
  end.

Lemma compare_monomials_eq a : forall b, compare_monomials a b = Eq -> a = b.
Proof.
  induction a as [| x a IH]; intros [| y b]; cbn; try easy. destruct (compare_vars x y) eqn:E; try easy.
  intros ->%IH. f_equal. destruct x, y; try discriminate; now apply Pos.compare_eq.
Qed.

Fixpoint insert (x : var) (m : monomial) : monomial :=
  match m with y :: rest => match compare_vars x y with Lt => y :: insert x rest | _ => x :: m end | [] => [x] end.

Lemma product_insert r x m : product r (insert x m) = r x * product r m.
Proof. induction m; cbn [insert]; trivial. destruct (compare_vars x a); cbn [product]; rewrite ?IHm; ring. Qed.

Definition join (a b : monomial) : monomial := fold_right insert b a.

Lemma product_join r a b : product r (join a b) = product r a * product r b.
Proof. unfold join. induction a; cbn [fold_right product]; rewrite ?product_insert, ?IHa; ring. Qed.

Definition prepend (t : term) (p : polynomial) : polynomial := if is_zero (fst t) then p else t :: p.

Lemma eval_prepend r t p : eval r (prepend t p) = eval_term r t + eval r p.
Proof. unfold prepend, eval_term. destruct (is_zero _) eqn:E; trivial. now rewrite (is_zero_true _ E). Qed.

Fixpoint merge (p : polynomial) : polynomial -> polynomial :=
  fix merge_p q :=
    match p, q with
    | [], _ => q
    | _, [] => p
    | s :: p', t :: q' =>
        match compare_monomials (snd s) (snd t) with
        | Lt => s :: merge p' q
        | Eq => prepend (plus (fst s) (fst t), snd s) (merge p' q')
        | Gt => t :: merge_p q'
        end
    end.

Lemma eval_merge r p : forall q, eval r (merge p q) = eval r p + eval r q.
Proof.
  induction p as [| s p IHp]; [now intros [] |]. induction q as [| t q IHq]; [cbn [merge eval]; ring |].
  cbn [merge] in *. destruct (compare_monomials _ _) eqn:E.
  - apply compare_monomials_eq in E. rewrite eval_prepend, IHp. evaluated. rewrite E. ring.
  - cbn [eval]. rewrite IHp. cbn [eval]. ring.
  - cbn [eval] in *. rewrite IHq. ring.
Qed.

(** Sorts the terms, and adds those that are alike. *)
Definition collect (p : polynomial) : polynomial := fold_right (fun t => merge (prepend t [])) [] p.

Lemma eval_collect r p : eval r (collect p) = eval r p.
Proof.
  unfold collect. induction p; cbn [fold_right]; trivial. rewrite eval_merge, eval_prepend, IHp. cbn [eval]. ring.
Qed.

Definition times_term (s : term) (p : polynomial) : polynomial :=
  map (fun t => (times (fst t) (fst s), join (snd t) (snd s))) p.

Lemma eval_times_term r s p : eval r (times_term s p) = eval_term r s * eval r p.
Proof.
  unfold times_term. induction p; cbn [map eval]; [ring |]. rewrite IHp. evaluated. rewrite product_join. ring.
Qed.

Definition times_constant (c : coefficient) (p : polynomial) : polynomial := map (fun t => (times (fst t) c, snd t)) p.

Lemma eval_times_constant r c p : eval r (times_constant c p) = amount c * eval r p.
Proof. unfold times_constant. induction p; cbn [map eval]; [ring |]. rewrite IHp. evaluated. ring. Qed.

Definition subtract (p q : polynomial) : polynomial := merge p (times_constant (of_Z (-1)) q).

Lemma eval_subtract r p q : eval r (subtract p q) = eval r p - eval r q.
Proof. unfold subtract. rewrite eval_merge, eval_times_constant, amount_of_Z. ring. Qed.

Definition times_polynomial (p q : polynomial) : polynomial := fold_right (fun s => merge (times_term s q)) [] p.

Lemma eval_times_polynomial r p q : eval r (times_polynomial p q) = eval r p * eval r q.
Proof.
  unfold times_polynomial. induction p; cbn [fold_right eval]; trivial. rewrite eval_merge, eval_times_term, IHp. ring.
Qed.

Definition same_term (s t : term) : bool :=
  match compare_monomials (snd s) (snd t) with Eq => same_coefficient (fst s) (fst t) | _ => false end.

Lemma same_term_true s t : same_term s t = true -> s = t.
Proof.
  destruct s, t. unfold same_term. intro H. succeeded H.
  f_equal; [now apply same_coefficient_true | now apply compare_monomials_eq].
Qed.

Definition variables (p : polynomial) : list var := flat_map snd p.

Lemma eval_local r s p : (forall x, In x (variables p) -> r x = s x) -> eval r p = eval s p.
Proof.
  induction p as [| [c m] p IH]; trivial. intro H. cbn [eval]. f_equal.
  - unfold eval_term. f_equal. cbn in *. clear IH. induction m; cbn in *; f_equal; auto.
  - apply IH. intros. apply H, in_or_app. auto.
Qed.

Global Hint Rewrite product_insert product_join eval_prepend eval_merge eval_collect eval_times_term eval_times_constant
  eval_subtract eval_times_polynomial : eval.
