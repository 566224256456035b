# Written and labelled by a language model.
- question: "Where's my order? It's 77120."
  context: ["{\"order_id\":\"77120\",\"status\":\"out_for_delivery\",\"carrier\":\"DPD\",\"window\":{\"date\":\"2025-03-14\",\"from\":\"13:00\",\"to\":\"15:00\"},\"signature_required\":true,\"items\":[{\"name\":\"Cast iron skillet\",\"qty\":1},{\"name\":\"Linen napkin\",\"qty\":6}]}"]
  supported: ["Good news, your order is out for delivery with DPD.", "It's expected between 1 and 3 pm on March 14.", "Someone will have to sign for the parcel.", "Contents: one cast iron skillet and six linen napkins"]
  contradicted: ["Order 77120 has already been delivered.", "No signature is needed.", "Carrier: UPS"]
  unsupported: ["The driver will ring you 15 minutes before arriving.", "You're stop number 22 on the route."]
  none: ["Thanks for sending the order number.", "Here's the latest from tracking:", "Will anyone be home at that time?"]

- question: "Can I move my flight to the next day?"
  history: ["Hi, my booking is QX7L2P.", "Thank you, I have it open. What can I do for you?"]
  context: ["{\"pnr\":\"QX7L2P\",\"fare\":\"basic_economy\",\"flight\":\"HA204\",\"origin\":\"Seattle\",\"destination\":\"Denver\",\"departure\":\"2025-06-09T18:45\",\"insurance\":false}", "Basic economy tickets cannot be changed. Main cabin tickets can be changed for $75 plus any fare difference. Business tickets can be changed for free. Any ticket can be cancelled for a full refund within 24 hours of purchase."]
  supported: ["Since your ticket is basic economy, it can't be changed.", "Flight number: HA204", "You're currently due to leave Seattle at 6:45 PM on June 9.", "There's no insurance on this reservation."]
  contradicted: ["Your fare lets you switch dates for $75.", "You're flying from Denver to Seattle.", "Departure: June 9, 6:45 AM"]
  unsupported: ["The June 10 flight still has eleven open seats."]
  none: ["I know that's not the answer you were hoping for.", "Do you remember roughly when you bought the ticket?", "If it would help, I can look up prices for a new booking."]

- question: "There's a charge from Nordvik Outdoor I don't recognise. Freeze my card please."
  context: ["{\"transactions\":[{\"merchant\":\"Nordvik Outdoor\",\"amount\":212.40,\"currency\":\"EUR\",\"date\":\"2025-01-22\",\"state\":\"pending\"},{\"merchant\":\"Cafe Lumo\",\"amount\":6.80,\"currency\":\"EUR\",\"date\":\"2025-01-21\",\"state\":\"posted\"}]}", "{\"action\":\"freeze_card\",\"last4\":\"4418\",\"success\":true}"]
  supported: ["I've frozen your card ending in 4418.", "The Nordvik Outdoor payment is for €212.40.", "That charge, dated 22 January, is still pending.", "You also have a €6.80 payment to Cafe Lumo from the day before."]
  contradicted: ["Nordvik Outdoor charged you $212.40.", "The Cafe Lumo payment hasn't posted yet.", "Unfortunately the freeze didn't go through."]
  unsupported: ["A replacement card is already in the post.", "The purchase was made from a device in Lisbon."]
  none: ["Seeing a charge you don't recognise is unsettling, and I'm glad you got in touch.", "Is the card still with you?", "Let me bring in our fraud team."]

- question: "why is my bill higher this month"
  context: ["{\"bills\":[{\"period\":\"2025-04\",\"plan_charge\":35,\"roaming\":0,\"total\":35,\"paid\":true},{\"period\":\"2025-05\",\"plan_charge\":35,\"roaming\":18,\"total\":53,\"paid\":false,\"due\":\"2025-06-12\"}],\"currency\":\"GBP\",\"roaming_country\":\"Turkey\"}"]
  supported: ["The increase comes from £18 of roaming in Turkey.", "Your May bill comes to £53.", "The plan itself cost £35 in both months.", "Payment is due by 12 June."]
  contradicted: ["Your April bill was £53.", "The May bill has been paid in full.", "The difference is down to a rise in your plan charge."]
  unsupported: ["As a goodwill gesture, I've taken £10 off."]
  none: ["Let's compare the two bills side by side.", "Nobody likes a surprise on their statement.", "Shall I look into ways of avoiding this next time you travel?"]

- question: "Could you confirm my hotel reservation? The name is Okafor."
  context: ["{\"reservation\":{\"ref\":\"H-55913\",\"guest\":\"Adaeze Okafor\",\"hotel\":\"The Marlowe\",\"room_type\":\"deluxe_king\",\"check_in\":\"2025-09-03\",\"check_out\":\"2025-09-06\",\"breakfast_included\":false,\"status\":\"confirmed\"}}", "Check-in opens at 15:00 and check-out is by 11:00. Breakfast can be added for $24 per person per day. Valet parking costs $40 a night."]
  supported: ["Your three-night stay at The Marlowe is confirmed.", "Room: Deluxe King", "You can check in from 3 pm on September 3.", "Breakfast isn't part of your booking, but it can be added at $24 a day for each guest."]
  contradicted: ["Check-out date: September 7, 2025", "Your rate includes breakfast.", "Valet parking is complimentary."]
  unsupported: ["Happy to confirm that your room overlooks the harbour.", "The rooftop pool stays open until 10 pm."]
  none: ["Here are the details of your booking:", "We look forward to welcoming you!", "Do you have any special requests you'd like me to pass along?"]

- question: "Any news on my car claim?"
  context: ["{\"claim_no\":\"MC-20871\",\"status\":\"awaiting_documents\",\"incident_date\":\"2025-02-02\",\"received\":[\"photos\",\"claim_form\"],\"missing\":[\"police_report\"],\"handler\":\"Tomas Reyes\",\"deductible_usd\":500,\"approved_amount\":null}"]
  supported: ["We're still waiting for the police report.", "Your photos and claim form have both reached us.", "Tomas Reyes is looking after claim MC-20871.", "No payout amount has been approved so far."]
  contradicted: ["We have all the paperwork we need.", "Your deductible is $250.", "The incident is recorded as happening on February 20."]
  unsupported: ["You can reach Tomas directly at 555-0148."]
  none: ["I hope everyone was all right after the accident.", "Have you been able to get hold of a copy?", "I'm not able to predict what the decision will be."]

- question: "I'm locked out of my work account and I have a presentation in an hour."
  context: ["{\"user\":\"jmertens\",\"locked\":true,\"lock_reason\":\"too_many_failed_attempts\",\"failed_attempts\":6,\"locked_at\":\"2025-05-19T08:12\",\"mfa_enrolled\":true,\"password_expired\":false}", "Accounts unlock automatically after 30 minutes. The help desk can unlock an account sooner after verifying the employee ID. Staff must never share passwords with the help desk."]
  supported: ["The account was locked after six unsuccessful sign-in attempts.", "Your password hasn't expired.", "Locks lift on their own after half an hour.", "You mentioned your presentation is an hour away."]
  contradicted: ["The lock was triggered at 8:12 in the evening.", "You haven't set up multi-factor authentication.", "Accounts never unlock by themselves."]
  unsupported: ["The failed attempts came from the mail app on your old iPad."]
  none: ["That's stressful timing, so let's move quickly.", "What's your employee ID?", "As soon as you send it over, I'll try the unlock."]

- question: "When are my next appointments?"
  context: ["[{\"type\":\"blood_test\",\"clinician\":\"Nurse Patel\",\"start\":\"2025-10-07T08:20\",\"room\":\"2B\",\"fasting\":true},{\"type\":\"follow_up\",\"clinician\":\"Dr. Lindqvist\",\"start\":\"2025-10-15T16:10\",\"mode\":\"video\",\"fasting\":false}]"]
  supported: ["You have two appointments in October.", "Blood test: 7 October at 8:20 am, room 2B", "You'll need to fast for the blood test.", "Your follow-up with Dr. Lindqvist is by video at 4:10 pm on the 15th."]
  contradicted: ["Nurse Patel will see you on 15 October.", "The follow-up is an in-person visit.", "Your blood test starts at 4:10 pm."]
  unsupported: ["Missed appointments carry a £25 charge.", "Your results will be ready within 48 hours."]
  none: ["Upcoming visits", "Do those times still suit you?", "Take care, and get in touch if anything changes."]

- question: "Power's out on Alder Street. What's going on?"
  context: ["{\"outage_id\":\"OUT-3391\",\"streets\":[\"Alder Street\",\"Quarry Road\"],\"planned\":false,\"cause\":\"fallen_tree\",\"customers_affected\":412,\"crew_status\":\"on_site\",\"estimated_restore\":\"2025-11-02T21:30\"}"]
  supported: ["A fallen tree has knocked out power on Alder Street and Quarry Road.", "Our crew is already at the scene.", "We estimate that power will be back at about 9:30 pm.", "In all, 412 customers are affected."]
  contradicted: ["This is a scheduled maintenance shutdown.", "A crew has yet to be dispatched.", "Estimated restoration: 7:30 PM"]
  unsupported: ["Every affected household will receive a $50 credit."]
  none: ["I'm sorry you've been left in the dark.", "Does anyone in your home rely on medical equipment?", "Please stay safe."]

- question: "How many more people can we add to our workspace?"
  context: ["{\"workspace\":\"brightfield\",\"plan\":\"team\",\"seats\":{\"purchased\":25,\"used\":22},\"billing_cycle\":\"annual\",\"renews_on\":\"2026-01-31\"}", "Extra seats on the Team plan cost $12 per month each. Guests do not take up a seat. Only workspace owners can buy seats."]
  supported: ["You have three seats free.", "Your team is using 22 of its 25 seats.", "Guests don't count toward the limit.", "Beyond that, each additional seat is $12 a month."]
  contradicted: ["All of your seats are taken.", "Any member can purchase more seats.", "You're billed month to month."]
  unsupported: ["Orders of ten or more seats get a 15% discount."]
  none: ["Great to hear the team is growing!", "How many colleagues were you hoping to invite?", "I'd be glad to walk you through it."]

- question: "I want to return the boots and the earrings."
  context: ["{\"order\":\"W4402\",\"days_since_delivery\":12,\"items\":[{\"name\":\"Suede ankle boots\",\"price\":129,\"final_sale\":false},{\"name\":\"Silver hoop earrings\",\"price\":38,\"final_sale\":true}],\"currency\":\"USD\",\"paid_with\":\"paypal\"}", "Items may be returned within 30 days of delivery. Final sale items cannot be returned. Refunds go to the original payment method. Return shipping is free."]
  supported: ["The boots are still within the 30-day return window.", "Because the earrings were final sale, we can't take them back.", "Your refund would go to PayPal.", "You won't pay anything to ship the boots back."]
  contradicted: ["Both items are eligible for return.", "You paid $38 for the boots.", "Refunds are issued only as store credit."]
  unsupported: ["I've emailed you a prepaid label.", "The money will appear within two business days."]
  none: ["Sorry these didn't work out for you.", "May I ask the reason for the return?", "Once you confirm, I'll go ahead and open the request."]

- question: "Yes, go ahead and send it."
  history: ["I need to send 850 dollars to my landlord, Gwen Harlow.", "I can set that up from your checking account. Shall I proceed?"]
  context: ["{\"transfer_id\":\"TR-90416\",\"payee\":\"Gwen Harlow\",\"amount\":850,\"currency\":\"USD\",\"from\":\"checking_2207\",\"status\":\"scheduled\",\"send_date\":\"2025-08-01\",\"fee\":0,\"recurring\":false}"]
  supported: ["Your $850 payment to Gwen Harlow is set to go out on August 1.", "There's no fee for this transfer.", "It's a one-off payment to your landlord.", "Reference: TR-90416"]
  contradicted: ["The money will come out of your savings account.", "This transfer will repeat every month.", "Amount: $580.00"]
  unsupported: ["That leaves $1,940 in your checking account."]
  none: ["Thanks for confirming.", "A quick summary for your records:", "Is there any other banking I can help with today?"]

- question: "My broadband keeps dropping."
  context: ["{\"line_test\":{\"result\":\"fault_detected\",\"location\":\"street_cabinet\",\"drops_last_24h\":14,\"download_mbps\":21,\"expected_mbps\":67},\"router\":{\"model\":\"Hub 4\",\"firmware_up_to_date\":true},\"area_outage\":false}"]
  supported: ["The test found a fault at the street cabinet.", "Your connection has dropped 14 times in the past day.", "You're getting 21 Mbps when you should be seeing 67.", "Your Hub 4 is running the latest firmware."]
  contradicted: ["The line test came back clear.", "There's an outage across your area.", "Current download speed: 67 Mbps"]
  unsupported: ["An engineer is booked for tomorrow morning.", "Rainwater has corroded the cable joints."]
  none: ["That must be maddening.", "Which days would suit you for a visit, should we need one?", "Bear with me while I check the engineers' calendar."]

- question: "What trains go from Leeds to York after five this evening?"
  context: ["{\"from\":\"Leeds\",\"to\":\"York\",\"services\":[{\"dep\":\"17:12\",\"arr\":\"17:36\",\"fare_gbp\":14.20,\"changes\":0,\"platform\":\"9\"},{\"dep\":\"17:41\",\"arr\":\"18:29\",\"fare_gbp\":8.90,\"changes\":1,\"platform\":\"4\"},{\"dep\":\"18:05\",\"arr\":\"18:31\",\"fare_gbp\":12.50,\"changes\":0,\"platform\":null}]}"]
  supported: ["The 5:12 pm is direct and gets into York at 5:36.", "The cheapest of the three is the 17:41, at £8.90.", "No platform is listed yet for the 18:05.", "6:05 pm departure: direct, £12.50"]
  contradicted: ["The 17:41 runs straight through with no changes.", "The 17:12 leaves from platform 4.", "A ticket on the 18:05 costs £14.20."]
  unsupported: ["All three trains have a café on board."]
  none: ["Take a look at these options:", "Which one would you prefer?", "Are you travelling with a railcard?"]

- question: "Is my prescription ready to collect?"
  context: ["{\"prescriptions\":[{\"drug\":\"Atorvastatin 20 mg\",\"status\":\"ready_for_pickup\",\"refills_left\":2,\"copay_usd\":8},{\"drug\":\"Lisinopril 10 mg\",\"status\":\"awaiting_prescriber_approval\",\"refills_left\":0,\"copay_usd\":5}],\"store\":{\"name\":\"Elm Plaza\",\"closes\":\"20:00\"}}"]
  supported: ["Your atorvastatin is waiting for you at Elm Plaza.", "The lisinopril still needs your prescriber's go-ahead.", "You're out of refills on the lisinopril.", "The store closes at 8 pm."]
  contradicted: ["Both medications are ready.", "The copay for the atorvastatin is $5.", "Atorvastatin refills remaining: 4"]
  unsupported: ["We hold filled prescriptions for 14 days."]
  none: ["How many tablets do you have left at home?", "I can't advise on changing your dose.", "Would you like to speak with the pharmacist?"]

- question: "Tracking says delivered but I have nothing."
  context: ["{\"tracking\":\"ZP5530918\",\"events\":[{\"at\":\"2025-07-08T07:55\",\"code\":\"loaded_on_van\"},{\"at\":\"2025-07-08T14:22\",\"code\":\"left_with_neighbour\",\"house_no\":\"41\",\"signed_by\":\"M. Doyle\"}],\"photo_available\":false}"]
  supported: ["The parcel was left with your neighbour at number 41.", "M. Doyle signed for it at 2:22 pm on 8 July.", "There's no delivery photo available.", "It went onto the van just before eight that morning."]
  contradicted: ["It was handed in at number 14.", "Nobody signed for the package.", "The driver took it back to the depot instead of leaving it."]
  unsupported: ["The driver knocked twice and put a card through your door."]
  none: ["Oh no, let's track it down.", "Have you had a chance to ask next door?", "If it doesn't turn up, message me and I'll look into next steps."]

- question: "Cancel my subscription."
  context: ["{\"tool\":\"cancel_subscription\",\"ok\":true,\"plan\":\"premium_monthly\",\"cancel_at_period_end\":true,\"access_until\":\"2025-04-27\",\"refund_issued\":false}", "Cancelled members keep access until the end of the paid period. We do not refund partial months. Playlists are stored for 10 months after access ends."]
  supported: ["I've cancelled your monthly Premium plan.", "You'll keep access through April 27.", "We don't give refunds for part of a month.", "Your playlists are kept for ten months after your access ends."]
  contradicted: ["Your access ends immediately.", "A prorated refund has been issued.", "Saved playlists are deleted as soon as access ends."]
  unsupported: ["If you come back within a year, your first month is free."]
  none: ["We're sad to see you go.", "If you have a moment, I'd love to hear what we could have done better.", "Thanks for giving us a try."]

- question: "Does my home policy cover a burst pipe?"
  context: ["{\"policy\":\"HP-66120\",\"tier\":\"standard\",\"active\":true,\"excess_gbp\":{\"general\":150,\"escape_of_water\":400},\"add_ons\":{\"accidental_damage\":false,\"home_emergency\":true}}", "Standard policies cover sudden water damage from burst pipes, subject to the escape of water excess. Gradual leaks are excluded. Claims must be reported within 60 days. Home emergency cover pays up to £750 for an urgent call-out."]
  supported: ["Yes, sudden damage from a burst pipe is covered.", "The excess for that kind of claim is £400.", "You have home emergency cover, which pays as much as £750 for an urgent call-out.", "You've got 60 days to report it."]
  contradicted: ["Slow leaks are covered too.", "Your policy includes the accidental damage add-on.", "The escape of water excess is £150."]
  unsupported: ["Rest assured, claiming won't affect next year's premium."]
  none: ["First things first, is everybody safe?", "When did you notice the water?", "I can start taking down the details whenever you're ready."]

- question: "What's the status of my laptop request?"
  context: ["{\"ticket\":\"REQ-10442\",\"item\":\"ThinkPad T14\",\"approvals\":[{\"role\":\"manager\",\"name\":\"Irene Vasquez\",\"state\":\"approved\"},{\"role\":\"finance\",\"name\":\"Paul Osei\",\"state\":\"pending\"}],\"in_stock\":true,\"priority\":\"low\"}"]
  supported: ["Your manager, Irene Vasquez, has signed off.", "The request is now waiting on Paul Osei in finance.", "We have the ThinkPad T14 in stock.", "Priority: Low"]
  contradicted: ["Finance has approved the purchase.", "Irene turned the request down.", "Your ticket number is REQ-10424."]
  unsupported: ["Paul is on leave until next week.", "The laptop comes with 32 GB of memory."]
  none: ["Thanks for checking in on this.", "Want me to send a nudge?", "Let me know if your current machine is stopping you from working."]

- question: "My meter reading is 48213."
  context: ["{\"submit_reading\":{\"accepted\":true,\"fuel\":\"electricity\",\"reading\":48213,\"previous\":{\"value\":47901,\"type\":\"estimated\"},\"usage_kwh\":312},\"next_bill_date\":\"2025-12-05\",\"smart_meter\":false}"]
  supported: ["Your electricity reading of 48213 has been accepted.", "That works out at 312 kWh since the last figure.", "The previous reading was an estimate.", "Your next bill is dated 5 December."]
  contradicted: ["I've recorded 48231 as your new reading.", "This has been logged as a gas reading.", "You have a smart meter installed."]
  unsupported: ["Your bill will come to about £94."]
  none: ["Lovely, thank you for taking the time to send that in.", "Anything else on your energy account?", "Enjoy the rest of your evening."]

- question: "We're getting 429s from your API since this morning."
  context: ["{\"api_key\":\"prod-main\",\"tier\":\"starter\",\"limit_per_min\":600,\"peak_per_min_today\":940,\"throttled_requests\":3120,\"key_status\":\"active\"}", "Requests over the per-minute limit return HTTP 429. The Retry-After header gives the wait in seconds. The Growth tier allows 3,000 requests per minute. Throttled requests are not billed."]
  supported: ["Your traffic peaked at 940 requests a minute today, above your limit of 600.", "You won't be charged for the requests that were throttled.", "The Retry-After header tells you how many seconds to wait.", "Moving to Growth would raise the cap to 3,000 per minute."]
  contradicted: ["Your prod-main key has been revoked.", "The Starter tier allows 600 requests per hour.", "You've stayed under your limit all day."]
  unsupported: ["The Growth tier costs $199 a month."]
  none: ["What I'm seeing on our side:", "Did you deploy anything new recently?", "Please paste a sample response, with any secrets removed."]

- question: "What did I book for the rental car in Faro?"
  context: ["{\"booking\":\"CR88214\",\"class\":\"compact\",\"transmission\":\"manual\",\"pickup\":{\"place\":\"Faro Airport\",\"at\":\"2025-07-19T10:30\"},\"dropoff\":{\"place\":\"Lisbon Oriente\",\"at\":\"2025-07-26T17:00\"},\"extras\":[\"child_seat\"],\"unlimited_mileage\":true,\"total_eur\":386}"]
  supported: ["You've reserved a compact car with a manual gearbox.", "Pick-up: Faro Airport, 19 July, 10:30 am", "There's no cap on mileage.", "The total is €386 and a child seat is on the booking."]
  contradicted: ["The car is an automatic.", "Your drop-off point is Faro Airport.", "It's due back at 5 am on 26 July."]
  unsupported: ["A deposit of €900 will be held on your credit card."]
  none: ["Your rental at a glance", "Will anyone else be driving?", "Have a wonderful trip!"]

- question: "My food came without the dumplings."
  context: ["{\"order\":\"F-2291\",\"restaurant\":\"Golden Lantern\",\"items\":[{\"name\":\"Pork dumplings\",\"usd\":9.50},{\"name\":\"Mapo tofu\",\"usd\":14.00}]}", "{\"refund\":{\"item\":\"Pork dumplings\",\"usd\":9.50,\"method\":\"app_credit\",\"status\":\"completed\"},\"redelivery_available\":false}"]
  supported: ["I've refunded $9.50 for the missing dumplings.", "The refund was made as credit in the app.", "Redelivery isn't an option for this order.", "Your order was from Golden Lantern."]
  contradicted: ["You've been refunded $14.00.", "The money has gone back to your debit card.", "We can have the dumplings redelivered."]
  unsupported: ["The restaurant told us they ran out of pork.", "The credit is valid for 90 days."]
  none: ["Ugh, that's a disappointing start to dinner.", "Was everything else okay?", "I appreciate you flagging it."]

- question: "How much is left on my loan, and can I pay it off early?"
  context: ["{\"loan\":{\"type\":\"personal\",\"original\":12000,\"outstanding\":4375.18,\"currency\":\"CAD\",\"apr\":7.9,\"rate_type\":\"fixed\",\"monthly_payment\":375.50,\"in_arrears\":false}}", "Personal loans may be repaid early without penalty. Auto loans carry a 1% early repayment fee. A payoff quote is valid for 10 days."]
  supported: ["You still owe CA$4,375.18.", "As this is a personal loan, there's no penalty for clearing it early.", "Your rate is fixed at 7.9%.", "A payoff quote stays good for ten days."]
  contradicted: ["You'd be charged 1% for paying off your loan early.", "You're behind on your payments.", "Outstanding balance: $12,000"]
  unsupported: ["Paying it off now will lift your credit score by about 20 points."]
  none: ["That's a great goal to be working toward.", "What date did you have in mind for the final payment?", "Just say the word and I'll request a quote."]

- question: "Has my number moved over yet?"
  context: ["{\"port_request\":{\"number\":\"07700 900431\",\"from_network\":\"Tellio\",\"status\":\"rejected\",\"reason\":\"pac_code_expired\"},\"temporary_number\":\"07700 900872\",\"sim_active\":true}", "A PAC code is valid for 30 days. Customers can get a new one free from their old network. Transfers complete one working day after a valid code is submitted."]
  supported: ["The transfer was turned down because your PAC code had expired.", "Tellio can give you a fresh code at no cost.", "Your SIM is active, with the temporary number 07700 900872.", "Once a valid code is in, the move takes one working day."]
  contradicted: ["Your number has transferred successfully.", "PAC codes last for 60 days.", "Your temporary number is 07700 900431."]
  unsupported: ["Tellio's customer line is open until 9 pm."]
  none: ["Apologies for the hold-up.", "Pop the new code in this chat when you have it.", "I'll take it from there."]

- question: "My suitcase never came out in Madrid."
  context: ["{\"file_ref\":\"MADXB20415\",\"bag\":{\"colour\":\"navy\",\"type\":\"hard_shell\",\"status\":\"located\",\"current_airport\":\"Frankfurt\"},\"forwarding\":{\"flight\":\"XB118\",\"arrives_madrid\":\"2025-05-11T22:15\"}}", "Passengers with delayed bags may claim essentials up to EUR 100 per day for up to five days. Receipts are required. Claims must be filed within 21 days."]
  supported: ["We've found your navy suitcase in Frankfurt.", "It's due in Madrid at 10:15 pm on 11 May on flight XB118.", "You can claim up to €100 a day for essentials.", "You'll need receipts to make a claim."]
  contradicted: ["We haven't managed to locate your bag.", "The allowance runs for up to ten days.", "Your case is currently in Munich."]
  unsupported: ["A courier will bring it to your hotel before breakfast."]
  none: ["What a rotten way to start a trip.", "Could you give me the address where you're staying and a number we can reach you on?", "Thank you for being so patient with us."]

- question: "I need to cancel my room for tomorrow. Will I be charged?"
  context: ["{\"booking\":\"BK7731\",\"rate_plan\":\"flexible\",\"nightly_rate\":160,\"currency\":\"CHF\",\"nights\":4,\"hours_until_check_in\":26,\"status\":\"confirmed\"}", "Flexible bookings can be cancelled free of charge until 48 hours before check-in. After that, the first night is charged. Saver bookings are non-refundable. No-shows pay for the whole stay."]
  supported: ["With check-in only 26 hours away, the free cancellation period has passed.", "Cancelling now would cost you one night, which is CHF 160.", "You booked four nights on the flexible rate.", "If you simply don't turn up, the entire stay is charged."]
  contradicted: ["You can still cancel for free.", "Your booking is on the Saver rate.", "The nightly rate is €160."]
  unsupported: ["The fee is waived if you send a doctor's note."]
  none: ["I'm sorry your plans have changed.", "Reply YES if you'd like me to proceed.", "I'll wait for your decision before touching anything."]

- question: "How much of my deductible have I met?"
  context: ["{\"member\":\"Luis Ferreira\",\"plan\":\"silver_ppo\",\"year\":2025,\"in_network\":{\"deductible\":2000,\"met\":1350},\"out_of_network\":{\"deductible\":5000,\"met\":0},\"copays\":{\"primary_care\":25,\"specialist\":60},\"referral_required\":false,\"currency\":\"USD\"}"]
  supported: ["You've met $1,350 of your $2,000 in-network deductible.", "That leaves $650 to go in network.", "Nothing has counted toward the out-of-network deductible yet.", "Your plan doesn't require referrals."]
  contradicted: ["Your in-network deductible is fully met.", "Specialist copay: $25", "You're enrolled in the Gold PPO."]
  unsupported: ["Your out-of-pocket maximum is $7,500."]
  none: ["Insurance terms can be confusing, so ask me anything.", "Are you planning a particular procedure?", "Your benefits so far this year:"]

- question: "Can I get admin rights to install Wireshark?"
  context: ["{\"employee\":\"S. Nakamura\",\"employment_type\":\"contractor\",\"department\":\"Network Operations\",\"device\":\"LT-4471\",\"local_admin\":false}", "Local admin rights are not granted to contractors. Permanent staff may request them for up to 8 hours. Wireshark is available in the Software Center to everyone in Network Operations. Software Center installs do not need admin rights."]
  supported: ["As a contractor, you aren't eligible for local admin rights.", "Because you're in Network Operations, you can get Wireshark from the Software Center.", "Installing from there doesn't take admin privileges.", "Device: LT-4471"]
  contradicted: ["You qualify for eight hours of admin access.", "You already have local admin on this machine.", "Wireshark isn't offered in the Software Center."]
  unsupported: ["The packaged version is 4.2.3.", "Your laptop will restart twice during setup."]
  none: ["Good question.", "Give it a go and tell me how you get on.", "I'll keep this chat open in case you hit a snag."]

- question: "Is the oak desk in stock anywhere near me?"
  context: ["{\"product\":\"Halden oak desk\",\"price_aud\":449,\"stores\":[{\"name\":\"Richmond\",\"km\":3.2,\"qty\":0},{\"name\":\"Preston\",\"km\":9.8,\"qty\":4},{\"name\":\"Springvale\",\"km\":24,\"qty\":11}],\"click_and_collect\":true}"]
  supported: ["The Richmond store has sold out.", "Preston, just under 10 km away, has four.", "The Halden desk is priced at A$449.", "Click and collect is available."]
  contradicted: ["There are eleven in stock at Preston.", "Springvale is the closest of the three stores.", "This desk can't be ordered for collection."]
  unsupported: ["Richmond is expecting more on Thursday.", "I've put one aside under your name."]
  none: ["Nice choice!", "Which branch is easiest for you to get to?", "Happy to check other finishes too, if you're curious."]

- question: "Why was my card declined at the jeweller's?"
  context: ["{\"authorization\":{\"merchant\":\"Bexley Jewellers\",\"amount_gbp\":1800,\"result\":\"declined\",\"reason\":\"daily_limit_exceeded\",\"time\":\"15:47\"},\"card\":{\"status\":\"active\",\"daily_limit_gbp\":1500},\"available_balance_gbp\":6240}", "Customers can raise their daily limit to a maximum of £5,000 in the app. Changes apply immediately. Declined payments incur no fee."]
  supported: ["The £1,800 purchase was over your £1,500 daily limit.", "Your card itself is still active.", "You can lift the limit as high as £5,000 in the app.", "The attempt was made at 3:47 pm."]
  contradicted: ["It was declined because you didn't have enough money in the account.", "Limit changes take 24 hours to kick in.", "There's a small fee for each declined payment."]
  unsupported: ["The higher limit resets by itself after seven days."]
  none: ["That's never a pleasant moment at the till.", "Are you still in the shop?", "I can stay on while you try again."]

- question: "How much data do the kids have left?"
  context: ["{\"cycle_resets\":\"2025-03-21\",\"lines\":[{\"name\":\"Maya\",\"allowance_gb\":10,\"used_gb\":9.5,\"parental_controls\":true},{\"name\":\"Theo\",\"allowance_gb\":10,\"used_gb\":3,\"parental_controls\":false},{\"name\":\"Dana\",\"allowance_gb\":40,\"used_gb\":17,\"parental_controls\":false}]}"]
  supported: ["Maya has only half a gigabyte left.", "Theo: 3 GB used out of 10 GB", "The allowances refresh on March 21.", "Parental controls are switched on for Maya's line only."]
  contradicted: ["Theo has used 9.5 GB.", "Maya's allowance is 40 GB.", "Theo's line has parental controls enabled."]
  unsupported: ["Most of Maya's data went on video streaming."]
  none: ["Usage by line:", "Would a usage alert be useful?", "I don't have any information about which apps they use."]

- question: "Please put me in 14A."
  history: ["I'd like a window seat on my flight to Dublin.", "Sure, let me pull up the seat map."]
  context: ["{\"assign_seat\":{\"requested\":\"14A\",\"success\":false,\"error\":\"seat_occupied\"},\"current_seat\":\"22C\",\"available\":[{\"seat\":\"12F\",\"position\":\"window\",\"exit_row\":true,\"fee_eur\":19},{\"seat\":\"27A\",\"position\":\"window\",\"exit_row\":false,\"fee_eur\":0}]}"]
  supported: ["Someone else already has 14A.", "For now you're still in 22C.", "Seat 27A is by the window and costs nothing extra.", "12F is an exit-row window seat for €19."]
  contradicted: ["All done, you're now seated in 14A.", "There are no window seats left on your Dublin flight.", "Seat 27A carries a €19 fee."]
  unsupported: ["The seat next to 27A is empty."]
  none: ["Do either of those appeal?", "Tell me which you'd like and I'll try to grab it.", "Sorry to be the bearer of bad news."]

- question: "Can you move my dental cleaning to the afternoon?"
  context: ["{\"reschedule\":{\"status\":\"success\",\"procedure\":\"cleaning\",\"old\":\"2025-02-11T09:00\",\"new\":\"2025-02-13T14:30\",\"hygienist\":\"Carla Nunez\",\"duration_min\":45,\"fee_charged\":false,\"sms_confirmation_sent\":true}}"]
  supported: ["Your cleaning has been moved to February 13 at 2:30 PM.", "You'll be seeing Carla Nunez.", "The visit is booked for three quarters of an hour.", "We've texted you a confirmation."]
  contradicted: ["Your new slot is on February 11.", "A rescheduling fee has been applied.", "New time: 4:30 PM"]
  unsupported: ["Your insurer covers the cleaning in full.", "Parking behind the clinic is free."]
  none: ["Of course, no trouble at all.", "Please look over the details below.", "See you soon!"]

- question: "I can't pay my water bill all at once."
  context: ["{\"account\":\"WT-30982\",\"balance_usd\":480,\"days_overdue\":19,\"existing_payment_plan\":null,\"shutoff_scheduled\":false}", "Customers owing more than $200 may spread the balance over 3 or 6 months. Payment plans are interest-free. Service is not disconnected while a plan is kept up. Two missed instalments end the plan."]
  supported: ["Your $480 balance qualifies for a payment plan.", "You can spread it over three or six months without interest.", "No shutoff is scheduled for your account.", "The plan would end if you missed two instalments."]
  contradicted: ["You're already on a payment plan.", "The bill is 90 days overdue.", "Interest is added to six-month plans."]
  unsupported: ["You've also been approved for a $100 hardship grant."]
  none: ["Thank you for telling us; I know it isn't an easy thing to bring up.", "What could you comfortably manage each month?", "Let's work this out together."]

- question: "I missed the courier twice. What happens now?"
  context: ["{\"parcel\":\"GL-771045\",\"attempts\":2,\"status\":\"held_at_depot\",\"depot\":{\"name\":\"Northgate\",\"opens\":\"07:30\",\"closes\":\"19:00\"},\"hold_until\":\"2025-08-22\"}", "We make up to three delivery attempts. Parcels may also be collected from the depot with photo ID. Parcels still at the depot after the hold date go back to the sender."]
  supported: ["Your parcel is being kept at the Northgate depot until 22 August.", "You have one delivery attempt remaining.", "To collect it yourself, you'll need photo ID.", "Depot hours: 7:30 am to 7 pm"]
  contradicted: ["It's already on its way back to the sender.", "We only ever try to deliver twice.", "The depot stays open until 9 pm."]
  unsupported: ["You'll find the depot at 18 Foundry Lane."]
  none: ["No worries, it happens to all of us.", "Would you rather pick it up or have us try again?", "Name a day and I'll see what's available."]

- question: "Why does it say my account is past due?"
  context: ["{\"invoice\":\"INV-2025-0611\",\"amount_usd\":348,\"status\":\"payment_failed\",\"failure_code\":\"expired_card\",\"card\":{\"brand\":\"mastercard\",\"last4\":\"9902\"},\"next_retry\":\"2025-06-15\"}", "Accounts have a 14-day grace period after a failed payment. After that the workspace becomes read-only. No data is deleted for non-payment. Cards can be updated under Settings > Billing."]
  supported: ["We couldn't collect $348 because the card on file has expired.", "It's the Mastercard ending 9902.", "We'll retry the charge on June 15.", "You can enter a new card in the Billing section of Settings."]
  contradicted: ["The payment bounced due to insufficient funds.", "Your data is erased for non-payment when the grace period runs out.", "The grace period lasts 30 days."]
  unsupported: ["Sorry, but a $25 late fee has been added to your next invoice."]
  none: ["Let me explain what happened.", "Please don't type your card number into this chat.", "Ping me once that's done and I'll double-check it."]

- question: "My blender stopped working. Is it under warranty?"
  context: ["{\"product\":\"VortexPro 900\",\"purchased\":\"2023-11-04\",\"registered\":true,\"warranty\":{\"motor\":{\"expires\":\"2028-11-04\",\"active\":true},\"jug_and_blades\":{\"expires\":\"2024-11-04\",\"active\":false}}}"]
  supported: ["The motor is covered until November 2028.", "Cover for the jug and blades has run out.", "You bought your VortexPro 900 on 4 November 2023.", "The blender is registered with us."]
  contradicted: ["The blades are still under warranty.", "Your motor warranty ended in 2024.", "Model: VortexPro 600"]
  unsupported: ["This model has a known problem with its thermal fuse.", "A replacement jug costs $45."]
  none: ["Does it make any sound when you switch it on?", "A short video of the problem would really help me.", "Let's narrow down what's wrong."]

- question: "Did my wire to Japan arrive?"
  context: ["{\"wire\":\"WX-48820\",\"beneficiary\":\"Haruto Mori\",\"sent\":{\"amount\":2000,\"currency\":\"USD\"},\"to_receive\":{\"amount\":296400,\"currency\":\"JPY\"},\"fee_usd\":35,\"status\":\"held_for_compliance_review\",\"initiated\":\"2025-09-16\",\"credited_at\":null}"]
  supported: ["The wire hasn't reached Haruto Mori yet.", "It's on hold for a compliance review.", "You sent $2,000 on September 16.", "Recipient gets: ¥296,400"]
  contradicted: ["The funds were credited on September 16.", "The wire fee was $53.", "The beneficiary will be paid in US dollars."]
  unsupported: ["These reviews always finish within 72 hours."]
  none: ["I understand the wait is worrying.", "I couldn't find an expected completion date.", "I'm going to pass you to a colleague on the payments desk."]

- question: "What would it cost to leave my contract now?"
  context: ["{\"package\":\"Fibre 500\",\"monthly_gbp\":42,\"contract_end\":\"2026-02-28\",\"months_remaining\":5,\"early_exit_fee_gbp\":126,\"equipment\":[\"router\",\"tv_box\"]}", "Customers must give 30 days' notice. The exit fee is waived for customers moving to an address we cannot serve. Equipment must be returned within 21 days of disconnection, or £50 per item is charged."]
  supported: ["Leaving today would mean an early exit fee of £126.", "Your contract has five months to run.", "You wouldn't pay the fee if you're moving somewhere we don't cover.", "The router and TV box have to come back within three weeks of disconnection."]
  contradicted: ["You're already out of contract.", "No notice is required.", "Unreturned equipment is billed at £15 per item."]
  unsupported: ["You're eligible for a loyalty price of £29 a month."]
  none: ["Before we go any further, may I ask what's prompting the change?", "There's no pressure to decide today.", "The costs break down as follows:"]

- question: "My flight was delayed for hours. Am I owed anything?"
  context: ["{\"flight\":\"NV612\",\"route\":\"Oslo-Rome\",\"distance_km\":2010,\"arrival_delay_min\":250,\"cause\":\"technical_fault\",\"claim_submitted\":false}", "Compensation is due when a flight arrives three or more hours late for reasons within our control, including technical faults. It is EUR 250 for flights up to 1,500 km and EUR 400 for longer flights. Weather delays do not qualify."]
  supported: ["Flight NV612 got in four hours and ten minutes late.", "The delay was caused by a technical fault, so it qualifies for compensation.", "At 2,010 km, your journey falls in the €400 band.", "No claim has been filed yet."]
  contradicted: ["The delay was down to bad weather.", "The compensation for your flight is €250.", "Your flight wasn't late enough to qualify."]
  unsupported: ["I've added 5,000 bonus miles to your account as an apology."]
  none: ["Please accept my apologies for the long wait at the airport.", "Were you travelling alone?", "With your permission, I'll start the claim form."]

- question: "Could we check out late tomorrow? We're in 618."
  context: ["{\"room\":\"618\",\"loyalty_tier\":\"gold\",\"points\":18400,\"late_checkout_requested\":false}", "Standard check-out is at 11:00. Gold members may stay until 14:00 at no charge. Platinum members may stay until 16:00 at no charge. Anyone else, or any later time, costs $30 per hour. Luggage storage is free for all guests."]
  supported: ["As a Gold member, you can keep the room until 2 pm for free.", "Staying later than that is $30 an hour.", "We can store your bags at no cost.", "Points balance: 18,400"]
  contradicted: ["Your status gives you free check-out until 4 pm.", "Regular check-out is at noon.", "You're a Platinum member."]
  unsupported: ["Your key cards have already been reprogrammed."]
  none: ["I hope you're enjoying your stay.", "What time were you thinking of leaving?", "Might I help with a taxi as well?"]

- question: "Why didn't you pay the whole vet bill?"
  context: ["{\"pet\":\"Biscuit\",\"claim\":\"PT-5108\",\"lines\":[{\"item\":\"x_ray\",\"gbp\":220,\"covered\":true},{\"item\":\"pain_medication\",\"gbp\":45,\"covered\":true},{\"item\":\"flea_treatment\",\"gbp\":30,\"covered\":false,\"reason\":\"preventive_care_excluded\"}],\"excess_gbp\":99,\"paid_gbp\":166,\"paid_on\":\"2025-04-09\"}"]
  supported: ["The flea treatment wasn't covered because preventive care is excluded.", "An excess of £99 applied to the claim.", "We paid out £166 on 9 April.", "Biscuit's X-ray and pain medication were both covered."]
  contradicted: ["We declined the X-ray.", "Flea treatment: £45", "The amount we paid was £265."]
  unsupported: ["You have 28 days to appeal the decision."]
  none: ["I hope Biscuit is on the mend!", "Let me take you through it line by line.", "Does that clear things up?"]

- question: "VPN won't connect from home."
  context: ["{\"client_version\":\"5.1.2\",\"minimum_version\":\"5.3.0\",\"os\":\"macOS 14\",\"last_error\":\"client_version_unsupported\",\"certificate_valid\":true,\"gateways\":[{\"name\":\"eu-west\",\"status\":\"operational\"},{\"name\":\"us-east\",\"status\":\"degraded\"}]}"]
  supported: ["Your VPN client is too old to connect.", "You're on 5.1.2, and you need at least 5.3.0.", "Your certificate is valid.", "The eu-west gateway is working normally."]
  contradicted: ["Your certificate has expired.", "Both gateways are fully operational.", "Operating system: Windows 11"]
  unsupported: ["I've pushed the update to your Mac remotely.", "Support for the old client ended on 1 March."]
  none: ["Diagnostics summary", "Are you able to reach ordinary websites?", "Should you get stuck, send me a screenshot of whatever you see."]

- question: "Are my lab results in?"
  context: ["{\"orders\":[{\"test\":\"lipid_panel\",\"collected\":\"2025-01-13\",\"status\":\"final\",\"released_to_portal\":true},{\"test\":\"vitamin_d\",\"collected\":\"2025-01-13\",\"status\":\"in_progress\",\"released_to_portal\":false}],\"ordered_by\":\"Dr. Amin\"}"]
  supported: ["Your lipid panel is complete and can be viewed in the portal.", "The vitamin D test is still being processed.", "Both samples were taken on January 13.", "Dr. Amin ordered the tests."]
  contradicted: ["Your vitamin D result is on the portal now.", "Neither test has finished.", "Collection date: January 31"]
  unsupported: ["I'm pleased to say your cholesterol is in the normal range."]
  none: ["Waiting on results can be nerve-racking.", "I'm afraid I can't interpret medical results for you.", "Would you like me to ask a nurse to get in touch?"]

- question: "Which energy tariff is cheapest for me?"
  context: ["{\"current\":\"Standard Variable\",\"quotes\":[{\"name\":\"Standard Variable\",\"est_annual_gbp\":1710,\"exit_fee_gbp\":0},{\"name\":\"Fixed 12\",\"est_annual_gbp\":1595,\"exit_fee_gbp\":50,\"term_months\":12},{\"name\":\"Green Fixed 24\",\"est_annual_gbp\":1660,\"exit_fee_gbp\":100,\"term_months\":24}]}"]
  supported: ["Fixed 12 comes out cheapest, at an estimated £1,595 a year.", "That's about £115 less than your current tariff.", "Green Fixed 24 runs for two years.", "There's no exit fee on the tariff you have now."]
  contradicted: ["Green Fixed 24 is the lowest-priced option.", "Leaving Fixed 12 early costs £100.", "You're currently on a fixed tariff."]
  unsupported: ["These prices are only on offer until midnight."]
  none: ["It's always worth checking.", "How important is flexibility to you?", "Take all the time you need to think it over."]

- question: "Why do I have to pay before you deliver my package?"
  context: ["{\"shipment\":\"INT-660183\",\"origin_country\":\"South Korea\",\"status\":\"awaiting_customs_payment\",\"charges\":{\"import_vat\":23.10,\"duty\":0,\"handling\":6.00,\"total\":29.10,\"currency\":\"EUR\"},\"pay_by\":\"2025-10-30\"}"]
  supported: ["Your package from South Korea has customs charges outstanding.", "Import VAT: €23.10", "Including €6 for handling, the total is €29.10.", "The deadline to pay is 30 October."]
  contradicted: ["You owe €6 in customs duty.", "The total due is £29.10.", "The shipment came from Japan."]
  unsupported: ["Unpaid parcels are destroyed after the deadline.", "You can pay the driver in cash."]
  none: ["It's sensible to ask before paying anything.", "See the itemised charges below.", "Do you need help making the payment?"]

- question: "Can we turn on single sign-on?"
  context: ["{\"org\":\"Kestrel Labs\",\"plan\":\"pro\",\"requester_role\":\"admin\",\"domain_verified\":true,\"sso_enabled\":false}", "SAML single sign-on is available only on the Enterprise plan. It works with Okta and Microsoft Entra ID. A verified domain is required. Two-factor authentication is included in every plan."]
  supported: ["You're on Pro, so you'd have to move to Enterprise to use SAML single sign-on.", "Your domain has already been verified.", "Okta is one of the supported providers.", "Two-factor authentication comes with your current plan."]
  contradicted: ["SAML sign-on is included with Pro.", "SSO is already switched on for Kestrel Labs.", "We don't support Microsoft Entra ID."]
  unsupported: ["Enterprise has a 50-seat minimum."]
  none: ["Which identity provider does your company use?", "I can introduce you to someone in sales if you'd like to talk it over.", "Pricing wasn't in the material I could find."]

- question: "The code SPRING20 isn't working."
  context: ["{\"cart\":{\"subtotal_usd\":64,\"shipping_usd\":5.95},\"promo\":{\"code\":\"SPRING20\",\"percent_off\":20,\"min_subtotal_usd\":75,\"expires\":\"2025-05-31\",\"expired\":false,\"stackable\":false,\"applied\":false,\"error\":\"minimum_not_met\"}}"]
  supported: ["SPRING20 needs a subtotal of at least $75.", "Your cart is at $64, so you're $11 short.", "The code is good for 20% off and expires on May 31.", "It can't be combined with other offers."]
  contradicted: ["That code has expired.", "The discount has been applied to your cart.", "Shipping on this order is free."]
  unsupported: ["You can use WELCOME10 instead for 10% off."]
  none: ["Ah, let me see what's going on there.", "Was there anything else you had your eye on?", "Happy shopping!"]

- question: "When does my fixed deposit mature?"
  context: ["{\"deposits\":[{\"id\":\"FD-01\",\"principal\":200000,\"rate_pct\":7.1,\"matures\":\"2026-03-18\",\"auto_renew\":true},{\"id\":\"FD-02\",\"principal\":50000,\"rate_pct\":6.5,\"matures\":\"2025-12-02\",\"auto_renew\":false}],\"currency\":\"INR\"}"]
  supported: ["You hold two fixed deposits with us.", "The ₹50,000 deposit matures first, on 2 December 2025.", "FD-01 earns 7.1% and is set to renew automatically.", "FD-01 maturity date: 18 March 2026"]
  contradicted: ["FD-02 will roll over automatically.", "The smaller deposit pays 7.1%.", "The principal on FD-01 is ₹20,000."]
  unsupported: ["Early withdrawal attracts a 0.5% penalty."]
  none: ["Certainly, kindly find the particulars below.", "Which of them were you asking about?", "Thank you for banking with us."]

- question: "My phone was stolen on the bus last night."
  context: ["{\"block_sim\":{\"status\":\"done\"},\"blacklist_handset\":{\"status\":\"pending\",\"model\":\"Pixel 8\"},\"device_insurance\":true,\"last_activity\":\"2025-06-02T23:05\"}", "Theft claims need a police reference number. The excess for theft is $120. Replacement SIMs are free and keep the same number."]
  supported: ["Your SIM is now blocked.", "The request to blacklist your Pixel 8 is still in progress.", "You have device insurance, with a $120 excess for theft.", "A new SIM costs nothing, and your number stays the same."]
  contradicted: ["The handset blacklisting is complete.", "You can claim for theft without a police reference.", "The last activity was at 11:05 am on June 2."]
  unsupported: ["All the photos on the phone have been wiped remotely."]
  none: ["I'm so sorry, that's a horrible thing to go through.", "Have you reported it to the police?", "We'll take this one step at a time."]

- question: "How many bags can I check?"
  context: ["{\"passenger\":\"Noor Haddad\",\"cabin\":\"economy\",\"membership\":\"silver\",\"checked_bags_added\":0}", "Regular members get one free checked bag in economy. Silver members get two, and Gold members get three. Each bag may weigh up to 23 kg. Extra bags cost $50 each."]
  supported: ["Your Silver membership gives you two free checked bags in economy.", "The weight limit is 23 kg per bag.", "A third bag would be $50.", "You haven't added any bags to the booking yet."]
  contradicted: ["You're entitled to three free bags.", "Each bag can weigh as much as 32 kg.", "Cabin: Business"]
  unsupported: ["Bag drop closes 50 minutes before departure.", "Skis travel free of charge."]
  none: ["Hello Noor, thanks for reaching out.", "How many are you planning to bring?", "Safe travels!"]

- question: "There's something odd on my hotel bill."
  context: ["{\"folio\":\"F-90233\",\"currency\":\"USD\",\"charges\":[{\"desc\":\"room\",\"amount\":378},{\"desc\":\"minibar\",\"amount\":27,\"date\":\"2025-03-08\"},{\"desc\":\"spa\",\"amount\":95,\"date\":\"2025-03-09\"},{\"desc\":\"city_tax\",\"amount\":12}],\"total\":512,\"settled\":true}"]
  supported: ["Your bill totals $512 and has been settled.", "Minibar (March 8): $27", "There's a $95 spa charge from March 9.", "The room itself came to $378."]
  contradicted: ["City tax: $27", "You still have a balance to pay.", "The spa charge is dated March 8."]
  unsupported: ["The minibar charge was for two beers and a bag of cashews."]
  none: ["Which line doesn't look right to you?", "I'd be more than happy to raise it with the front office on your behalf.", "Itemised statement"]

- question: "Add my son to the car insurance. He's 19."
  context: ["{\"quote\":{\"driver\":\"Ethan Brandt\",\"vehicle\":\"2019 Honda Civic\",\"current_monthly_usd\":112,\"new_monthly_usd\":204,\"valid_until\":\"2025-07-15\",\"bound\":false}}", "A driver is not covered until the quote is accepted. Drivers under 21 have a $1,000 deductible. Full-time students with a B average receive 10% off."]
  supported: ["Adding Ethan would take your premium from $112 to $204 a month.", "Since he's 19, his deductible would be $1,000.", "He isn't covered until you accept the quote.", "The quote holds until July 15."]
  contradicted: ["Ethan is insured to drive the Civic as of now.", "Your new premium would be $204 a year.", "The student discount is 25%."]
  unsupported: ["His driving record came back clean."]
  none: ["A new driver in the family, how exciting!", "Is he studying at the moment?", "To move forward, I'll need his licence number and the date it was issued."]

- question: "I can't send any email."
  context: ["{\"mailbox\":\"r.kowalski\",\"quota_gb\":50,\"used_gb\":50,\"send_blocked\":true,\"receive_blocked\":false,\"folders_gb\":{\"inbox\":21,\"sent\":12,\"deleted_items\":17},\"archive_enabled\":false}"]
  supported: ["Your mailbox has hit its 50 GB quota.", "Sending is blocked, but you can still receive messages.", "Deleted Items is taking up 17 GB.", "Archiving is turned off for your mailbox."]
  contradicted: ["Incoming mail is blocked as well.", "Sent is your largest folder.", "You have plenty of storage left."]
  unsupported: ["I've doubled your quota to 100 GB."]
  none: ["Right, let's get you unstuck.", "Is there anything in there you need to keep?", "I won't delete anything without your say-so."]

- question: "Has my referral to the skin specialist gone through?"
  context: ["{\"referral\":{\"specialty\":\"dermatology\",\"from\":\"Dr. Whitcombe\",\"to\":\"St Anne's Hospital\",\"sent\":\"2025-04-03\",\"status\":\"accepted\",\"urgency\":\"routine\",\"appointment\":null,\"typical_wait_weeks\":9}}"]
  supported: ["St Anne's Hospital has accepted your dermatology referral.", "Dr. Whitcombe sent it on 3 April.", "You don't have an appointment date yet.", "The usual wait is around nine weeks."]
  contradicted: ["The referral was marked urgent.", "People typically wait nine days.", "The hospital declined the referral."]
  unsupported: ["You're twelfth on the waiting list.", "Your consultant will be Dr. Rao."]
  none: ["You did the right thing by following up.", "Has anything changed since your last visit?", "Wishing you all the best in the meantime."]

- question: "I'm moving out on the 30th and need to close the gas account."
  context: ["{\"move_out\":{\"status\":\"scheduled\",\"date\":\"2025-09-30\",\"address\":\"7 Birch Close\"},\"balance_gbp\":62.15,\"balance_type\":\"credit\",\"forwarding_address\":null}", "A final meter reading is needed on the day of the move. The final bill is issued within six weeks. Any remaining credit is refunded within 10 working days of the final bill. There is no charge for closing an account."]
  supported: ["Your move from 7 Birch Close is logged for 30 September.", "You're currently £62.15 in credit.", "We need a last meter reading on moving day.", "We don't have a forwarding address for you."]
  contradicted: ["You owe us £62.15.", "An account closure fee applies.", "The move-out date on file is 13 September."]
  unsupported: ["Your direct debit has been cancelled."]
  none: ["Best of luck with the move!", "Where should we send any post?", "A few things to bear in mind:"]

- question: "When's the sofa coming, and will they take the old one?"
  context: ["{\"delivery\":{\"item\":\"Aria 3-seater sofa\",\"colour\":\"forest_green\",\"date\":\"2025-11-18\",\"slot\":\"07:00-11:00\",\"crew_size\":2},\"services\":{\"assembly\":true,\"old_item_removal\":false}}", "Removal of old furniture can be added for £45 up to two days before delivery. Crews do not remove doors or windows. An adult must be present."]
  supported: ["Your green Aria sofa is coming on the morning of 18 November.", "Taking away the old sofa isn't on your order at the moment.", "You can add removal for £45 until two days beforehand.", "Assembly is included."]
  contradicted: ["Delivery slot: 7 pm to 11 pm", "The crew can take a door off if it's a tight fit.", "Nobody needs to be at home."]
  unsupported: ["Old sofas are donated to a local housing charity."]
  none: ["You must be looking forward to it.", "Are there any stairs or narrow hallways we should know about?", "Should I add that for you?"]

- question: "I deleted a project by accident. Can you get it back?"
  context: ["{\"trash\":[{\"project\":\"Q3 Roadmap\",\"deleted_by\":\"priya\",\"days_in_trash\":2,\"tasks\":148,\"restorable\":true},{\"project\":\"Website 2023\",\"deleted_by\":\"marco\",\"days_in_trash\":41,\"tasks\":63,\"restorable\":false}]}", "Projects can be restored for 30 days after deletion. Restoring brings back tasks and comments. Public share links are not restored."]
  supported: ["Q3 Roadmap was deleted two days ago and can still be recovered.", "Website 2023 is past the 30-day limit.", "Restoring brings back the comments along with the tasks.", "Any public share links won't come back."]
  contradicted: ["Marco deleted Q3 Roadmap.", "Both projects can be restored.", "Q3 Roadmap contains 63 tasks."]
  unsupported: ["Everyone on the project was emailed when it was deleted."]
  none: ["Don't panic!", "Which project did you mean?", "Give me the name and I'll kick off the restore."]

- question: "Swap the medium for a large, please."
  history: ["I ordered a rain jacket and picked the wrong size.", "No problem. Which size would you like instead?"]
  context: ["{\"modify_order\":{\"order\":\"#S81127\",\"result\":\"updated\",\"old\":{\"size\":\"M\",\"colour\":\"yellow\",\"usd\":89},\"new\":{\"size\":\"L\",\"colour\":\"yellow\",\"usd\":89},\"price_difference\":0,\"fulfilment\":\"not_yet_shipped\",\"further_changes_allowed\":false}}"]
  supported: ["I've changed your rain jacket to a large.", "The price stays at $89.", "Your order hasn't shipped yet.", "No more changes can be made to this order."]
  contradicted: ["New item: yellow, size XL", "The larger size costs a little more.", "You can edit the order again any time before it ships."]
  unsupported: ["I've also upgraded you to express shipping for free."]
  none: ["Easily done, we've all clicked the wrong button.", "Glad I could help.", "Stay dry out there!"]

- question: "What's the minimum I have to pay on my credit card?"
  context: ["{\"statement\":{\"balance\":1284.66,\"minimum_due\":40,\"due_date\":\"2025-02-25\",\"currency\":\"USD\"},\"credit_limit\":6000,\"autopay\":{\"enabled\":false},\"purchase_apr\":22.49,\"last_payment\":{\"amount\":300,\"date\":\"2025-01-24\"}}"]
  supported: ["You need to pay at least $40 by February 25.", "Statement balance: $1,284.66", "Autopay isn't set up on this card.", "Your most recent payment was $300 on January 24."]
  contradicted: ["The minimum payment is $300.", "Autopay is on, so there's nothing you need to do.", "Your purchase APR is 12.49%."]
  unsupported: ["Paying late triggers a $32 fee.", "You're pre-approved for a higher limit."]
  none: ["Sure thing.", "Would you like to make a payment now?", "If so, tell me the amount and which account to take it from."]

- question: "Will my phone work in Canada and Mexico?"
  context: ["{\"plan\":\"unlimited_starter\",\"roaming_enabled\":false,\"destinations\":[{\"country\":\"Canada\",\"included\":true,\"daily_fee_usd\":0,\"high_speed_gb_per_day\":2},{\"country\":\"Mexico\",\"included\":false,\"daily_fee_usd\":6,\"high_speed_gb_per_day\":1}]}"]
  supported: ["Canada is included in your plan at no extra cost.", "In Mexico you'd pay $6 a day.", "Roaming is currently switched off on your line.", "You get 2 GB of high-speed data daily in Canada."]
  contradicted: ["Both countries are included for free.", "Roaming is already enabled.", "High-speed data in Mexico: 5 GB per day"]
  unsupported: ["Daily charges are capped at ten days per bill."]
  none: ["Sounds like a fun itinerary.", "When do you leave?", "I can switch that on for you if you like."]

- question: "Is my mother's flight on time? It's AZ330, from Milan."
  context: ["{\"flight\":\"AZ330\",\"from\":\"Milan\",\"to\":\"Paris\",\"status\":\"delayed\",\"scheduled_arrival\":\"16:20\",\"estimated_arrival\":\"17:05\",\"terminal\":\"2F\",\"baggage_belt\":null,\"departed\":true}"]
  supported: ["AZ330 is running about 45 minutes late.", "It's now expected in Paris at 5:05 pm.", "The plane has already left Milan.", "Arrival terminal: 2F"]
  contradicted: ["Your mother's flight is on schedule.", "It was originally due at 6:20 pm.", "The flight has been cancelled."]
  unsupported: ["The delay is due to an air traffic control strike."]
  none: ["One moment while I pull up the arrivals board.", "I can't share information about individual passengers.", "Hope you two have a lovely reunion."]

- question: "Do you have a room for two adults and a dog on 12 December?"
  context: ["{\"date\":\"2025-12-12\",\"rooms\":[{\"type\":\"garden_double\",\"eur\":135,\"pets_allowed\":true,\"left\":2},{\"type\":\"lake_suite\",\"eur\":260,\"pets_allowed\":false,\"left\":1}]}", "Dogs up to 20 kg are welcome in pet-friendly rooms for EUR 18 per night. They are not permitted in the restaurant. Bowls and a bed are provided."]
  supported: ["We have two dog-friendly Garden Doubles left for that night, at €135.", "There's an €18 nightly charge for your dog.", "Pets can't stay in the Lake Suite.", "We supply a dog bed and bowls."]
  contradicted: ["Your dog is welcome to join you in the restaurant.", "There's no weight limit for dogs.", "Lake Suite: €135"]
  unsupported: ["Reception offers a dog-walking service every morning."]
  none: ["Thank you for thinking of us for your getaway.", "How much does your four-legged friend weigh?", "To make a reservation, I'd just need a full name and an email address."]

- question: "Who's listed as beneficiary on my life policy?"
  context: ["{\"policy\":\"TL-300418\",\"type\":\"term_20_year\",\"face_value_usd\":400000,\"beneficiaries\":[{\"name\":\"Joan Ellery\",\"relation\":\"spouse\",\"share_pct\":70},{\"name\":\"Sam Ellery\",\"relation\":\"son\",\"share_pct\":30}],\"last_updated\":\"2021-08-10\"}", "Beneficiary changes need a signed form. They cannot be made by phone or chat. Shares must add up to 100%."]
  supported: ["Your spouse, Joan, is down for 70%.", "Sam Ellery (son): 30%", "It's a 20-year term policy worth $400,000.", "Changing a beneficiary takes a signed form."]
  contradicted: ["The benefit is split equally between Joan and Sam.", "Beneficiaries can be changed right here in the chat.", "The policy was last updated in 2012."]
  unsupported: ["The form has to be notarized."]
  none: ["It's wise to review this every so often.", "Does that still reflect your wishes?", "I'm not in a position to give legal or tax advice."]

- question: "The third floor printer isn't printing my stuff."
  context: ["{\"printers\":[{\"name\":\"PRN-3F\",\"floor\":3,\"state\":\"paper_jam\",\"jam_location\":\"tray_2\",\"queued_jobs\":9,\"colour\":true},{\"name\":\"PRN-2F\",\"floor\":2,\"state\":\"ready\",\"queued_jobs\":0,\"colour\":false}]}"]
  supported: ["The third-floor printer has paper jammed in tray 2.", "Nine jobs are stuck in its queue.", "The one on the second floor is ready, with nothing waiting.", "PRN-2F doesn't print in colour."]
  contradicted: ["The jam is in tray 1.", "The second-floor printer is offline.", "PRN-3F has an empty queue."]
  unsupported: ["A technician is on the way and will be there in 20 minutes."]
  none: ["Printers, eh?", "Does your document need to be in colour?", "I'll try redirecting your job next."]

- question: "I got a bill from the clinic but I thought insurance paid."
  context: ["{\"visit_date\":\"2025-05-06\",\"service\":\"knee_mri\",\"billed\":1150,\"insurer_adjustment\":400,\"insurer_paid\":600,\"patient_owes\":150,\"reason\":\"coinsurance\",\"due\":\"2025-07-01\",\"in_collections\":false,\"currency\":\"USD\"}"]
  supported: ["Your insurer paid $600 toward the knee MRI.", "The remaining $150 is your coinsurance.", "The bill is for your May 6 visit and is due July 1.", "It hasn't been sent to collections."]
  contradicted: ["Your insurance didn't pay anything.", "Amount you owe: $400", "The charge is for a shoulder X-ray."]
  unsupported: ["You'll get 10% off if you settle it today."]
  none: ["Medical bills are rarely easy to read.", "Do you have the statement from your insurer handy?", "I can connect you with a billing specialist for a closer look."]

- question: "My bin wasn't emptied today."
  context: ["{\"address\":\"22 Mill Row\",\"collections\":[{\"bin\":\"recycling\",\"date\":\"2025-06-17\",\"outcome\":\"not_collected\",\"crew_note\":\"contaminated_with_food_waste\"},{\"bin\":\"general\",\"date\":\"2025-06-24\",\"outcome\":\"scheduled\"}],\"next_recycling\":\"2025-07-01\"}", "Crews do not return for contaminated bins. Bins must be out by 06:30. Extra recycling may be left beside the bin in clear bags."]
  supported: ["The crew left your recycling because there was food waste in it.", "As it was contaminated, they won't be making a return trip.", "Your next recycling day is 1 July.", "You can put any overflow recycling next to the bin in clear bags."]
  contradicted: ["Our records show the bin was emptied on 17 June.", "General waste is next collected on 21 June.", "Bins don't need to be out until 8:30 am."]
  unsupported: ["A second offence leads to a £60 fine."]
  none: ["I realise that's a nuisance.", "Would a guide to what goes in each bin be helpful?", "Thanks for contacting waste services."]

- question: "How much to send a 4 kg box to Toronto?"
  context: ["{\"weight_kg\":4,\"destination\":\"Toronto\",\"rates\":[{\"service\":\"economy\",\"usd\":31.40,\"business_days\":8,\"tracking\":false},{\"service\":\"standard\",\"usd\":46.00,\"business_days\":5,\"tracking\":true},{\"service\":\"express\",\"usd\":88.75,\"business_days\":2,\"tracking\":true}]}"]
  supported: ["Prices for your 4 kg box start at $31.40.", "Standard: $46, five business days, tracked", "Express is the quickest, taking two business days.", "Economy doesn't come with tracking."]
  contradicted: ["Express costs $46.", "All three services are tracked.", "Economy gets there in three business days."]
  unsupported: ["Every service includes $100 of insurance.", "Home pickup is free."]
  none: ["What's inside the box?", "Compare the services here:", "When you've picked one, I'll ask for the recipient's details."]

- question: "Is your service down? Dashboards won't load."
  context: ["{\"incident\":{\"id\":\"INC-812\",\"state\":\"identified\",\"started_utc\":\"2025-08-05T13:40\",\"regions\":[\"eu\"],\"cause\":\"database_failover\",\"eta\":null},\"components\":{\"dashboards\":\"major_outage\",\"api\":\"operational\",\"alerts\":\"degraded_performance\"},\"data_loss\":false}"]
  supported: ["Yes, dashboards are having a major outage in the EU region.", "The trouble began at 1:40 pm UTC.", "We've traced it to a database failover.", "No data has been lost."]
  contradicted: ["The incident has been resolved.", "The API is down too.", "Alerts are completely unaffected."]
  unsupported: ["Everything will be back to normal within 30 minutes."]
  none: ["We apologise for the disruption to your work.", "I wish I had a time frame to give you.", "Would you like to be subscribed to updates?"]

- question: "How much is on my gift card?"
  context: ["{\"gift_card\":{\"last4\":\"7715\",\"initial\":100,\"balance\":36.50,\"currency\":\"NZD\",\"expires\":\"2026-12-24\",\"last_used\":{\"date\":\"2025-02-14\",\"store\":\"Wellington\"}}}", "Gift cards can be spent online or in store. They cannot be exchanged for cash. They cannot be topped up."]
  supported: ["You have NZ$36.50 left to spend.", "The card expires on Christmas Eve 2026.", "It was last used in Wellington on 14 February.", "It works both on the website and in our shops."]
  contradicted: ["The full $100 is still available.", "You can cash out whatever's left.", "This card has no expiry date."]
  unsupported: ["Up to three gift cards can be used in one transaction."]
  none: ["Kia ora, happy to check that.", "Looking for anything in particular?", "Enjoy treating yourself."]

- question: "Why can't I use the money from the check I deposited?"
  context: ["{\"deposit\":{\"method\":\"mobile\",\"amount_usd\":3200,\"date\":\"2025-10-06\",\"available_now_usd\":275,\"on_hold_usd\":2925,\"release_date\":\"2025-10-14\",\"hold_reason\":\"new_account\"}}", "Checks deposited to accounts under 30 days old are subject to a hold. Chat agents cannot lift holds. Customers should keep the paper check for 14 days."]
  supported: ["Most of the deposit is on hold because your account is new.", "You can use $275 of it right away.", "The other $2,925 is due for release on October 14.", "Hang on to the paper check for two weeks."]
  contradicted: ["None of the money is available yet.", "You made this deposit at an ATM.", "Chat agents are able to lift holds like this one."]
  unsupported: ["The issuing bank has confirmed that the check is good."]
  none: ["I completely get how inconvenient this is.", "Is there an urgent payment you're worried about?", "Allow me to transfer you to a supervisor."]

- question: "When is the fibre being installed?"
  context: ["{\"install\":{\"date\":\"2025-04-22\",\"window\":\"12:00-17:00\",\"technician\":null,\"est_duration_hours\":3,\"drilling_required\":true,\"landlord_consent\":\"not_received\",\"fee_usd\":0},\"speed_mbps\":900}"]
  supported: ["Installation is booked for April 22, between noon and 5 pm.", "The job should take roughly three hours.", "We haven't received your landlord's consent.", "There's no installation charge."]
  contradicted: ["No drilling will be needed.", "You have a morning appointment.", "Speed ordered: 300 Mbps"]
  unsupported: ["Your old provider has been told to end your service that day."]
  none: ["Welcome aboard!", "Could you check in with your landlord and let us know what they say?", "Feel free to write back with any questions before then."]

- question: "Where's my refund for the cancelled cruise excursion?"
  context: ["{\"excursions\":[{\"name\":\"Glacier kayak tour\",\"port\":\"Juneau\",\"status\":\"cancelled_by_operator\",\"guests\":2,\"refund\":{\"usd\":318,\"to\":\"onboard_account\",\"processed\":\"2025-07-02\"}},{\"name\":\"Scenic railway\",\"port\":\"Skagway\",\"status\":\"confirmed\",\"guests\":2,\"start\":\"2025-07-04T08:15\"}]}"]
  supported: ["We refunded $318 to your onboard account on July 2.", "It was the operator who called off the kayak tour.", "Your railway trip in Skagway is still confirmed for two.", "The railway excursion starts at 8:15 am on July 4."]
  contradicted: ["The refund went to your Visa card.", "Both excursions have been cancelled.", "Your refund hasn't been processed yet."]
  unsupported: ["The kayaking was scrapped because of high winds."]
  none: ["What a shame to miss out on that.", "Can I help you look for something else to do in port?", "Enjoy the rest of your voyage."]

- question: "I want to freeze my gym membership for two months. I've hurt my back."
  context: ["{\"member\":\"Oliver Tan\",\"plan\":\"off_peak\",\"monthly_gbp\":28,\"freeze_months_used_this_year\":0,\"next_billing\":\"2025-03-01\",\"status\":\"active\"}", "Members may freeze for up to three months each year. Freezing costs £5 a month, or nothing with a medical note. A freeze begins on the next billing date. Members cannot use the gym while frozen."]
  supported: ["Two months is within your three-month yearly allowance.", "With a medical note, the freeze is free.", "It would start on 1 March, your next billing date.", "You said you've injured your back."]
  contradicted: ["You've already used one freeze month this year.", "Without a note, freezing costs £28 a month.", "You can still use the gym during a freeze."]
  unsupported: ["Your contract will be extended by the length of the freeze."]
  none: ["Ouch, get well soon.", "Do you happen to have a note from a doctor or physio?", "After I hear back from you, I'll put the request through."]

- question: "Does my travel insurance cover skiing in Austria?"
  context: ["{\"policy\":\"TV-71904\",\"region\":\"europe\",\"valid\":{\"from\":\"2026-01-10\",\"to\":\"2026-01-18\"},\"winter_sports\":false,\"medical_limit_gbp\":5000000,\"baggage_limit_gbp\":1500}", "Skiing is covered only with the winter sports add-on. The add-on costs £22 and must be bought before departure. Off-piste skiing without a guide is never covered."]
  supported: ["Skiing isn't covered at present, as you don't have the winter sports add-on.", "You can buy it for £22 before you set off.", "Your policy runs from 10 to 18 January 2026.", "Medical cover: up to £5 million"]
  contradicted: ["The add-on can be purchased once you're at the resort.", "With the add-on, unguided off-piste skiing is covered.", "Your baggage limit is £5,000."]
  unsupported: ["The add-on also pays £30 a day if the slopes are closed."]
  none: ["I'm glad you checked before going.", "What sort of skiing do you have planned?", "Let me know how you'd like to proceed."]

- question: "I clicked a link in a weird email. Did I get hacked?"
  context: ["{\"email_verdict\":\"phishing\",\"credentials_submitted\":false,\"endpoint_scan\":{\"status\":\"completed\",\"threats_found\":0},\"actions\":{\"sessions_revoked\":true,\"sender_blocked\":true,\"password_reset\":false},\"case\":\"SEC-2276\"}"]
  supported: ["That email was indeed a phishing attempt.", "The scan of your device didn't turn up any threats.", "We've blocked the sender and signed you out of your sessions.", "Case number: SEC-2276"]
  contradicted: ["Your password has been reset.", "The logs show that you submitted your credentials.", "The device scan is still running."]
  unsupported: ["Forty of your colleagues received the same message."]
  none: ["Thanks for reporting it so promptly.", "Please don't feel embarrassed.", "Did you notice anything unusual afterwards?"]

- question: "Can I book flu shots for me and my daughter? She's four."
  context: ["{\"slots\":[{\"site\":\"Riverside\",\"at\":\"2025-10-20T09:40\",\"min_age\":12},{\"site\":\"Hillcrest\",\"at\":\"2025-10-21T17:15\",\"min_age\":2}],\"price_usd\":{\"insured\":0,\"uninsured\":35},\"walk_ins\":false}"]
  supported: ["Hillcrest can see your four-year-old, since it takes children from age two.", "The Hillcrest opening is October 21 at 5:15 pm.", "The shot is free with insurance and $35 without.", "We don't take walk-ins."]
  contradicted: ["Your daughter is old enough for the Riverside slot.", "Riverside: October 20, 9:40 PM", "You can just drop in without an appointment."]
  unsupported: ["A nasal spray version is available for children."]
  none: ["Absolutely, let's find a time.", "I'll need both of your full names and dates of birth.", "Does either of you have any allergies?"]

- question: "How much did my solar panels earn last quarter?"
  context: ["{\"quarter\":\"2025-Q2\",\"exported_kwh\":840,\"imported_kwh\":515,\"export_rate_per_kwh\":0.15,\"export_credit\":126.00,\"currency\":\"GBP\",\"payout\":{\"method\":\"bill_credit\",\"applied_on\":\"2025-07-10\"}}"]
  supported: ["Your exports earned £126 in the second quarter.", "You sent 840 kWh to the grid at 15p each.", "The money was credited to your bill on 10 July.", "You exported more electricity than you imported."]
  contradicted: ["Electricity exported: 515 kWh", "The earnings were paid into your bank account.", "Your export rate is 5p per kWh."]
  unsupported: ["That's 18% more than in the same quarter last year."]
  none: ["Let's have a look at the numbers.", "I wasn't able to find a month-by-month breakdown.", "Here's hoping for plenty more sunshine!"]

- question: "Why was I charged when the driver never picked me up?"
  context: ["{\"ride\":\"R-559021\",\"driver\":\"Kemal\",\"arrived\":\"22:31\",\"cancelled\":\"22:38\",\"cancelled_by\":\"driver\",\"reason\":\"rider_no_show\",\"fee_usd\":6,\"dispute\":{\"opened\":true,\"status\":\"under_review\"}}", "A no-show fee applies when a driver has waited at least five minutes. Disputes are reviewed within 48 hours. Fees are refunded if the driver waited in the wrong place."]
  supported: ["The $6 charge is a no-show fee.", "The record shows Kemal arriving at 10:31 pm and cancelling seven minutes later.", "A dispute is open and being reviewed.", "You'll get the fee back if the driver was waiting in the wrong spot."]
  contradicted: ["You were the one who cancelled the ride.", "Your dispute has been rejected.", "Drivers must wait ten minutes before the fee applies."]
  unsupported: ["The driver tried calling you twice."]
  none: ["I can see why you'd be annoyed.", "Where exactly were you standing?", "I'll add whatever you tell me to the notes."]

- question: "Is my data export finished?"
  context: ["{\"exports\":[{\"id\":\"exp_301\",\"dataset\":\"contacts\",\"format\":\"csv\",\"status\":\"completed\",\"rows\":58210,\"link_expires\":\"2025-05-28\"},{\"id\":\"exp_302\",\"dataset\":\"activity_log\",\"format\":\"json\",\"status\":\"failed\",\"error\":\"date_range_too_large\",\"max_range_days\":90}]}"]
  supported: ["The contacts export is done, with 58,210 rows.", "Its download link expires on May 28.", "The activity log export failed because the date range was too wide.", "Activity log exports can span 90 days at most."]
  contradicted: ["Both exports finished successfully.", "Your contacts were exported as JSON.", "Export exp_302 is still running."]
  unsupported: ["The contacts file is 14 MB.", "I've restarted the failed job in smaller batches."]
  none: ["Status of your recent exports:", "Which period do you need most?", "Hope that helps!"]

- question: "Change the delivery address to 90 Canal Street, please."
  context: ["{\"update_address\":{\"order\":\"A-67004\",\"ok\":false,\"error\":\"order_already_shipped\"},\"ship_to\":\"15 Orchard Way\",\"carrier\":\"FedEx\",\"eta\":\"2025-01-09\"}", "Addresses can be changed only before dispatch. After dispatch, customers may ask the carrier to hold the parcel at a pickup point. Undeliverable orders are refunded in full."]
  supported: ["I couldn't change the address, because the order has already shipped.", "It's still headed to 15 Orchard Way.", "You can ask FedEx to hold it at a pickup point.", "You wanted it sent to 90 Canal Street instead."]
  contradicted: ["Your delivery address is now 90 Canal Street.", "Estimated arrival: January 19", "Undeliverable orders aren't refunded."]
  unsupported: ["FedEx charges $7.50 to hold a parcel."]
  none: ["I really wish I had better news.", "Is there someone at the old place who could take it in?", "Tell me what works best and we'll go from there."]

- question: "What's happening with my mortgage application?"
  context: ["{\"application\":\"MG-11873\",\"applicants\":[\"Fiona Walsh\",\"Declan Walsh\"],\"loan_eur\":285000,\"term_years\":30,\"steps\":{\"credit_check\":\"passed\",\"valuation\":\"booked\",\"underwriting\":\"not_started\"},\"valuation_date\":\"2025-06-05\",\"offer_issued\":false}"]
  supported: ["You've passed the credit check.", "The valuation is arranged for 5 June.", "Underwriting hasn't begun.", "It's a joint application for €285,000 over 30 years."]
  contradicted: ["Your formal offer has been issued.", "The valuation has been completed.", "Term: 25 years"]
  unsupported: ["Delighted to tell you that your rate is locked at 3.45%."]
  none: ["Buying a home is a big step, and the waiting is often the hardest part.", "Progress so far", "Would you like me to request a call from an adviser?"]

- question: "I topped up but my balance didn't change."
  context: ["{\"top_ups\":[{\"amount\":100,\"time\":\"2025-03-03T19:02\",\"channel\":\"voucher\",\"status\":\"successful\"}],\"deductions\":[{\"amount\":100,\"type\":\"airtime_advance_repayment\",\"time\":\"2025-03-03T19:03\"}],\"balance\":4.50,\"advance_outstanding\":0,\"currency\":\"ZAR\"}"]
  supported: ["Your R100 voucher loaded successfully at 7:02 pm.", "A minute later, the same amount went to repay an airtime advance.", "You no longer owe anything on the advance.", "Current balance: R4.50"]
  contradicted: ["The top-up failed.", "You still owe R100 on your advance.", "You recharged by bank card."]
  unsupported: ["You took out the advance on 26 February."]
  none: ["Let's find out where that airtime went.", "Does that ring a bell?", "If anything still seems off, I'm happy to escalate it."]

- question: "Can I give my concert tickets to a friend?"
  context: ["{\"event\":\"The Paper Kites\",\"venue\":\"Corn Exchange\",\"starts\":\"2025-11-21T20:00\",\"doors\":\"19:00\",\"tickets\":[{\"row\":\"F\",\"seat\":11},{\"row\":\"F\",\"seat\":12}],\"format\":\"mobile_only\",\"transferable\":true}", "Transfers are free and close two hours before the show starts. The recipient needs an account. Screenshots are not accepted at the door."]
  supported: ["Yes, both tickets can be transferred free of charge.", "You have until 6 pm on 21 November to do it.", "Your friend will need an account.", "Seats: Row F, 11 and 12"]
  contradicted: ["A screenshot will get them in.", "Doors open at 8 pm.", "These are paper tickets."]
  unsupported: ["Under-16s must be accompanied by an adult."]
  none: ["That's kind of you!", "What's your friend's email address?", "I'll read it back to you before sending anything."]

- question: "Is my car ready yet?"
  context: ["{\"job\":\"SV-4093\",\"vehicle\":\"Skoda Octavia\",\"tasks\":[{\"name\":\"oil_change\",\"status\":\"done\",\"gbp\":89},{\"name\":\"front_brake_pads\",\"status\":\"awaiting_customer_approval\",\"gbp\":165},{\"name\":\"mot_test\",\"status\":\"not_started\",\"gbp\":54}],\"ready\":false,\"workshop_closes\":\"17:30\"}"]
  supported: ["Your Octavia isn't ready just yet.", "The oil change is finished.", "We need your approval for the front brake pads, which are £165.", "The workshop shuts at half past five."]
  contradicted: ["The car has passed its MOT today.", "The brake job we've quoted is for the rear pads.", "Oil change: £54"]
  unsupported: ["The pads are worn down to 2 mm.", "A courtesy car is waiting for you."]
  none: ["Afternoon, thanks for your message.", "Are you happy for us to go ahead?", "I'll check with the mechanic and come straight back to you."]

- question: "I need to get into my account but I don't have my details with me."
  history: ["Hello, is this the pension helpline?", "It is. How can I help?"]
  context: ["{\"verify_identity\":{\"verified\":false,\"matched\":[\"full_name\"],\"still_needed\":[\"member_number\",\"date_of_birth\"],\"attempts_remaining\":2}}", "Agents may not discuss an account until identity is verified. The member number is printed at the top of the annual statement. The phone line is open Monday to Friday, 08:00 to 18:00."]
  supported: ["Your name matches, but your identity isn't verified yet.", "Your member number is at the top of your annual statement.", "You have two tries left.", "Our phone line is open on weekdays from 8 am to 6 pm."]
  contradicted: ["You've been fully verified.", "The phone line is open on Saturdays too.", "Your date of birth has already been matched."]
  unsupported: ["The number to call is 0808 157 0192."]
  none: ["To get started, could you tell me your date of birth?", "I hope you understand that I have to be careful here.", "Come back whenever you've found it, and we'll carry on."]

- question: "I'd like to downgrade from Business to Basic."
  context: ["{\"current\":{\"plan\":\"business\",\"usd_per_month\":45,\"storage_used_gb\":320},\"target\":{\"plan\":\"basic\",\"usd_per_month\":10,\"storage_limit_gb\":200,\"version_history_days\":30},\"effective\":\"2025-09-01\",\"preview_only\":true}", "Downgrades take effect at the next renewal. Accounts over the storage limit cannot upload new files. Existing files remain available to download."]
  supported: ["Your monthly price would fall from $45 to $10.", "You're storing 320 GB, which is more than Basic's 200 GB limit.", "While you're over the limit, you couldn't upload anything new.", "The switch would take effect on September 1."]
  contradicted: ["Downgrades take effect straight away.", "You'd lose the ability to download your existing files.", "Basic keeps version history for 180 days."]
  unsupported: ["About 90 GB of your files are duplicates."]
  none: ["Before you decide, there's something I'd like to point out.", "Do you still want to make the switch?", "Whichever way you go, I'm here to help."]

- question: "Has the replacement for my broken monitor shipped?"
  context: ["{\"rma\":\"RMA-30755\",\"returned_item\":{\"name\":\"27-inch monitor\",\"received\":\"2025-08-11\",\"inspection\":\"fault_confirmed\"},\"replacement\":{\"status\":\"backordered\",\"expected_ship\":\"2025-08-29\",\"tracking\":null},\"refund_option\":{\"available\":true,\"eur\":279}}"]
  supported: ["Not yet, as the replacement is on back order.", "We expect to send it on 29 August.", "Your monitor reached us on 11 August, and our inspection confirmed the fault.", "You can take a €279 refund instead."]
  contradicted: ["Your new monitor is already in transit.", "Our technicians found nothing wrong with it.", "A refund isn't possible in this case."]
  unsupported: ["The replacement comes with a fresh three-year warranty."]
  none: ["You've been more than patient, and I'm sorry it's dragging on.", "Would you prefer to wait or get your money back?", "Kind regards, and thanks again for writing in."]

- question: "Do I have enough miles for a flight to Athens?"
  context: ["{\"miles_balance\":31500,\"expiring\":{\"miles\":4000,\"on\":\"2025-12-31\"},\"awards\":[{\"to\":\"Athens\",\"cabin\":\"economy\",\"miles\":24000,\"taxes_eur\":58},{\"to\":\"Athens\",\"cabin\":\"business\",\"miles\":52000,\"taxes_eur\":96}]}"]
  supported: ["Your 31,500 miles are enough for an economy seat to Athens.", "Economy award: 24,000 miles plus €58 in taxes", "Business class is out of reach for now, at 52,000 miles.", "You have 4,000 miles expiring at the end of 2025."]
  contradicted: ["Your balance covers a business class award.", "Taxes on the economy ticket come to €96.", "None of your miles are due to expire."]
  unsupported: ["You can buy extra miles at €20 per thousand."]
  none: ["Ooh, Greece, I'm jealous!", "Which dates should I search?", "With those in hand, I'll check for award seats."]
