use agentdsl::prelude::*;

protocol! {
    Vote {
        roles Chair, Member
        parameters out id key, out vote

        Chair -> Member: call[out id]
        Member -> Chair: aye[in id, out vote]
        Member -> Chair: nay[in id, out vote]
    }
}

agent! {
    struct Backbencher;
    #[auto] plays vote::Member;
}

fn main() {}
