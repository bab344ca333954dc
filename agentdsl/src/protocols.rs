//! Ready-made protocols, verified like any other, and generic over what they carry.

crate::protocol! {
    /// A client asks, and the server answers or declines.
    pub Request<Question, Answer> {
        roles Client[1..], Server
        parameters out id: u64 key, out question: Question, out closed: ()
        private answer: Answer, reason: String

        Client -> Server: ask[out id, out question]
        Server -> Client: reply[in id, in question, out answer, out closed]
        Server -> Client: decline[in id, in question, out reason, out closed]
    }

    /// A manager calls for bids, accepts some and rejects the rest, and each winner reports back.
    ///
    /// `reject` needs no bid, so at a deadline the manager can answer those who were silent too.
    pub ContractNet<Task, Offer, Work> {
        roles Manager, Bidder[1..]
        parameters out id: u64 key, out task: Task, out decided: ()
        private offer: Offer, answered: (), awarded: (), work: Work, reason: String, reported: ()

        Manager -> Bidder: call[out id, out task]
        Bidder -> Manager: bid[in id, in task, out offer, out answered]
        Bidder -> Manager: refuse[in id, in task, out answered]
        Manager -> Bidder: accept[in id, in task, in offer, out awarded, out decided]
        Manager -> Bidder: reject[in id, in task, out decided]
        Bidder -> Manager: done[in id, in task, in awarded, out work, out reported]
        Bidder -> Manager: failed[in id, in task, in awarded, out reason, out reported]
    }

    /// A subscriber gets numbered updates on a topic, until it cancels or the publisher ends them.
    ///
    /// Updates may arrive in any order, so a subscriber cannot tell when the last one has: it
    /// should call `drop_enactment` once it wants no more.
    pub Subscription<Topic, News> {
        roles Subscriber[1..], Publisher
        parameters out id: u64 key, out topic: Topic, out ended: ()
        private number: u64 key, news: News, cancelled: ()

        Subscriber -> Publisher: subscribe[out id, out topic]
        Publisher -> Subscriber: update[in id, in topic, out number, out news, nil cancelled, nil ended]
        Subscriber -> Publisher: cancel[in id, out cancelled]
        Publisher -> Subscriber: end[in id, out ended]
    }
}
