use super::*;

const OUTPUT: Array = Array { offset: 0, width: 8, len: 0, sharing: Sharing::Output };

/// Stores 1 if its number is 1, and 2 if it is 2, in branches that both store to the same place.
fn two_stores() -> Function {
    let (mut code, [_, out, number]) = Builder::new([Range::ANY; 3]);
    for value in [1, 2] {
        let (skip, is_this) = (code.label(), code.eq(number, value));
        code.jump_unless(is_this, skip);
        code.store(out, OUTPUT, 0, value);
        code.bind(skip);
    }
    code.finish_with(number);
    code.finish()
}

fn run(function: &Function, number: i64) -> Result<Option<u64>, Unfinished> {
    let (workspace, out) = (vec![0; SINK_WORDS], vec![0]);
    let args = [workspace.as_ptr().addr() as i64, out.as_ptr().addr() as i64, number];
    let memory = Memory(&[&workspace, &out]);
    let observed = evaluate(std::slice::from_ref(function), 0, &args, &memory, true)?;
    Ok(observed.written.get(&out.as_ptr().addr()).copied())
}

fn problem(build: impl FnOnce(&mut Builder, Val, Val) -> Val, number: i64) -> String {
    let (mut code, [workspace, _, given]) = Builder::new([Range::ANY; 3]);
    let result = build(&mut code, workspace, given);
    code.finish_with(result);
    let Err(Unfinished::Invalid(problem)) = run(&code.finish(), number) else { panic!("it ran") };
    problem
}

#[test]
fn a_speculated_store_takes_effect_only_on_its_own_side() {
    let mut function = two_stores();
    speculate(&mut function);
    assert_eq!(function.order.len(), 1, "{function}");
    assert_eq!(
        [1, 2, 3].map(|number| run(&function, number)),
        [Ok(Some(1)), Ok(Some(2)), Ok(None)]
    );
}

#[test]
fn a_masked_or_picked_value_is_the_same_when_it_is_simplified() {
    for mask in [!0xf, !0xf0, !0xff, !0x18, !0x100] {
        let (mut code, [_, out, given]) = Builder::new([Range::ANY; 3]);
        let (low, index) = (code.and(given, 0xf), code.and(given, 3));
        let (high, kept) = (code.shl(low, 4), code.and(given, !0xf0));
        let joined = code.or(kept, high);
        let choices = [0, 1, 2, 3].map(|more| code.add(low, 9 * more));
        let (masked, picked) = (code.and(joined, mask), code.pick(index, &choices));
        let sum = code.add(masked, picked);
        code.store(out, OUTPUT, 0, sum);
        code.finish_with(given);
        let function = code.finish();
        for number in -300..300_i64 {
            let masked = (number & !0xf0 | (number & 0xf) << 4) & mask;
            let expected = masked + (number & 0xf) + 9 * (number & 3);
            assert_eq!(run(&function, number), Ok(Some(expected as u64)), "{number} in {function}");
        }
    }
}

#[test]
fn code_is_printed_block_by_block() {
    let text = two_stores().to_string();
    let expected = "block0(v0, v1, v2):
    v4 = eq v2, 1  ; 0..1
    v5 = ne v2, 1  ; 0..1
    branch v5, block2(), block1()
block1():
    store Output u64 v1+0[0], 1
    jump block2()
";
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn a_false_assumption_is_caught() {
    for range in [Range::new(0, 6), Range::exactly(3)] {
        let problem = problem(|code, _, given| code.assume(given, range), 7);
        assert!(problem.starts_with("7 is out of range"), "{problem}");
    }
}

#[test]
fn a_load_outside_its_array_or_the_memory_is_caught() {
    for (len, expected) in [(4, "index 4000 is outside"), (0, "the address is outside")] {
        let array = Array { len, sharing: Sharing::Other, ..OUTPUT };
        let problem = problem(|code, base, given| code.load(base, array, given, Range::ANY), 4000);
        assert!(problem.starts_with(expected), "{problem}");
    }
}

#[test]
fn a_test_of_equality_is_the_same_when_it_is_simplified() {
    for (bits, wanted) in (1..5).flat_map(|bits| (-1..6).map(move |wanted| (bits, wanted))) {
        let (mut code, [_, out, given]) = Builder::new([Range::ANY; 3]);
        let kept = code.and(given, (1 << bits) - 1);
        let flipped = code.xor(kept, 1);
        let ones = code.count_ones(flipped);
        let left = code.sub(4, ones);
        let is_wanted = code.eq(left, wanted);
        code.store(out, OUTPUT, 0, is_wanted);
        code.finish_with(given);
        let function = code.finish();
        for number in -16..16_i64 {
            let left = 4 - i64::from((number.rem_euclid(1 << bits) ^ 1).count_ones());
            let is_wanted = run(&function, number).unwrap().unwrap_or(0) == 1;
            assert_eq!(is_wanted, left == wanted, "{number} in {function}");
        }
    }
}
