# Short, plain cases of the kind that the public sets lack. Written and labelled by a language model.
# Each context comes with answers that it supports, that it contradicts, and that it leaves unsupported.
- question: How long do I have to return a jacket?
  context: Items can be returned within 30 days of delivery if they are unworn.
  supported: [You have 30 days from delivery to send it back., "As long as it is unworn, you can return it within 30 days.", Unworn items may be returned for up to thirty days after they arrive., 未穿过的商品可以在收货后30天内退货。]
  contradicted: [You can return items within 60 days of delivery., Items cannot be returned., Worn items can be returned too., 商品可以在收货后90天内退货。]
  unsupported: [We also pay for the return postage., Returns earn you a loyalty voucher., 退货运费由商家承担。]
- question: Who runs the lab?
  context: The genetics lab is led by Maria Okafor, who joined the institute in 2014.
  supported: [Maria Okafor heads the genetics lab., "The lab is run by Maria Okafor, at the institute since 2014.", Maria Okafor., She has been with the institute since 2014.]
  contradicted: [The genetics lab is led by Peter Lindqvist., Maria Okafor joined the institute in 2009., Maria Okafor does not lead the genetics lab., Helen Park.]
  unsupported: [Maria Okafor won a Nobel Prize., The lab employs forty researchers.]
- question: What's the weather in Oslo?
  context: '{"city": "Oslo", "temperature_c": -3, "condition": "snow", "wind_kph": 20}'
  supported: [It is -3°C and snowing in Oslo., "Oslo has snow right now, with winds of 20 km/h.", It's currently snowy in Oslo at 3 degrees below zero., 奥斯陆正在下雪，气温零下3度。]
  contradicted: [It is 12°C in Oslo., It's sunny in Oslo., The wind in Oslo is 45 km/h., 奥斯陆今天是晴天。, 奥斯陆现在的气温是15度。]
  unsupported: [Tomorrow will bring thunderstorms., Humidity is 80%.]
- question: Where is my order?
  context: '{"order_id": "B5521", "status": "delivered", "carrier": "DHL", "delivered_on": "2025-03-14", "refundable": false}'
  supported: [Your order B5521 was delivered on 14 March 2025., DHL has delivered your package., "Your parcel arrived on March 14, 2025.", The order is not refundable., 您的订单已由DHL送达。]
  contradicted: [Your order is still being processed., Your order was delivered by FedEx., Your order was delivered on 18 March 2025., The order is refundable., Your order was delivered on 14 April 2025., 您的订单已被取消。]
  unsupported: [A neighbour signed for it.]
- question: What do the plans cost?
  context: "| Plan | Price | Seats |\n|---|---|---|\n| Starter | $12 | 3 |\n| Team | $48 | 15 |\n| Business | $150 | 60 |"
  supported: [The Team plan costs $48., Starter comes with 3 seats., The Business plan is $150 and includes 60 seats., You get 15 seats on the Team plan., Team套餐的价格是48美元。]
  contradicted: [The Team plan costs $12., Starter comes with 15 seats., The Business plan costs $199., The Business plan includes 15 seats., Team套餐的价格是99美元。]
  unsupported: [Every plan has a free trial.]
- question: Can I take this with alcohol?
  context: Do not drink alcohol while taking this medicine. The usual dose is 200 mg twice a day.
  supported: [You should avoid alcohol while on this medicine., The normal dose is 200 mg two times daily., "No, you must not drink alcohol while you take it."]
  contradicted: [You can drink alcohol while taking this medicine., The usual dose is 400 mg twice a day., The usual dose is 200 mg once a day., 服用此药期间可以饮酒。]
  unsupported: [It may cause drowsiness and headaches.]
- question: How did the quarter go?
  context: Revenue rose 8% to $4.2 million in the third quarter, while costs fell slightly.
  supported: [Third-quarter revenue grew by 8%., Revenue climbed to $4.2 million., Costs went down a little., "Revenue reached $4,200,000.", 第三季度收入增长了8%。]
  contradicted: [Revenue fell 8% in the third quarter., Revenue rose to $4.2 billion., Costs increased., Revenue rose 18%., 第三季度收入下降了8%。]
  unsupported: [The growth came from new customers in Asia.]
- question: Who won the final?
  context: Norway beat Denmark 3-1 in the final on Saturday.
  supported: [Norway won the final., Denmark lost to Norway on Saturday., Norway defeated Denmark 3-1., 挪威在决赛中击败了丹麦。]
  contradicted: [Denmark beat Norway in the final., The final was on Monday., Norway beat Sweden in the final., Denmark won., 丹麦在决赛中击败了挪威。]
  unsupported: [The winning goal came from a penalty.]
- question: When does my flight leave?
  context: Flight LH402 departs Frankfurt at 13:25 from gate Z18 and lands in Newark.
  supported: [Your flight leaves at 1:25 PM., LH402 takes off from Frankfurt at 13:25., You board at gate Z18., The flight goes to Newark.]
  contradicted: [Your flight departs at 3:25 PM., The flight departs from Munich., It leaves from gate B44., The flight lands in Boston.]
  unsupported: [Lunch is served on board.]
- question: Is the pool heated?
  context: The hotel has an outdoor pool, which is not heated. Breakfast is included in the room rate. Pets are not allowed.
  supported: ["No, the pool isn't heated.", Breakfast comes with the room., You cannot bring pets., The hotel's pool is outdoors., 酒店不允许携带宠物。]
  contradicted: ["Yes, the pool is heated.", Pets are allowed., Breakfast costs extra., The pool is indoors., Breakfast is not included in the room rate., 酒店允许携带宠物。]
  unsupported: [The hotel has a rooftop bar., There is a free airport shuttle., 酒店提供免费接机服务。]
- question: What is my balance?
  context: 'balance: 1,284.50 EUR'
  supported: ["Your balance is €1,284.50.", You have 1284.50 euros in your account., "Your current account balance is 1,284.50 EUR.", 您的余额为1284.50欧元。]
  contradicted: ["Your balance is €1,824.50.", You have 284 euros., 您的余额为2000欧元。]
  unsupported: [Your last payment went to a grocery store.]
- question: How do I reset the router?
  context: To reset the router, hold the button on the back for 10 seconds. The light turns orange, and all settings are erased.
  supported: [Press and hold the rear button for ten seconds., Resetting wipes all of your settings., The light will go orange., Keep the button on the back pressed for 10 seconds to reset it.]
  contradicted: [Hold the button on the back for 30 seconds., The light turns green., Your settings are kept., Hold the button on the front for 10 seconds.]
  unsupported: [Then log in with the password printed on the box.]
- question: Tell me about the novel.
  context: The Salt Road was written by Ines Carvalho and published in Lisbon in 1987. It follows two sisters.
  supported: [Ines Carvalho wrote The Salt Road., The novel came out in 1987., It is a story about two sisters., The book first appeared in Lisbon.]
  contradicted: [The Salt Road was written by Jorge Amado., It was published in Madrid., It follows two brothers., It follows three sisters., It was published in 1978.]
  unsupported: [It was later made into a film., The novel sold a million copies., 这部小说后来被改编成了电影。]
- question: Is it in stock?
  context: '[{"name": "Desk lamp", "price": 35, "in_stock": true}, {"name": "Floor lamp", "price": 90, "in_stock": false}]'
  supported: [The desk lamp is in stock., The floor lamp is not in stock., The floor lamp costs $90., The floor lamp is out of stock., The desk lamp is available for $35.]
  contradicted: [The floor lamp is in stock., The desk lamp costs $90., The desk lamp is not in stock., The desk lamp is sold out.]
  unsupported: [Both come with a lifetime warranty.]
- question: Did the deploy work?
  context: 'Deployment failed: the database migration timed out after 120 seconds.'
  supported: [The deployment failed because the database migration timed out., The deploy did not succeed., The migration hit a timeout after 120 seconds., 部署失败了，原因是数据库迁移超时。]
  contradicted: [The deployment succeeded., The migration timed out after 20 seconds., The database migration completed successfully., 部署成功了。]
  unsupported: [The deployment failed because the disk was full., I have rolled back to the previous release.]
- question: How much leave do I get?
  context: Full-time employees receive 25 days of paid leave a year. Part-time employees receive 12 days. Unused leave expires in March.
  supported: [Full-time staff get 25 paid days off each year., Part-timers are entitled to 12 days., Any leave that you don't use runs out in March.]
  contradicted: [Part-time employees receive 25 days., Full-time employees receive 12 days of paid leave., Unused leave never expires., Unused leave expires in June.]
  unsupported: [Managers get a company car.]
- question: What is the capital?
  context: Canberra is the capital of Australia. Sydney is its largest city.
  supported: [The capital of Australia is Canberra., Canberra., Sydney is the biggest city in Australia., 澳大利亚的首都是堪培拉。]
  contradicted: [Sydney is the capital of Australia., The capital is Melbourne., Canberra is the largest city., 澳大利亚的首都是悉尼。]
  unsupported: [Canberra was designed by an American architect.]
- question: Book me a table.
  context: '{"confirmed": true, "restaurant": "Casa Verde", "time": "19:30", "guests": 4}'
  supported: [Your table for 4 at Casa Verde is confirmed for 7:30 PM., I've booked Casa Verde for four people at 19:30., Your reservation is confirmed., 已为您预订Casa Verde，共4位。]
  contradicted: [Your table is booked for 8:30 PM., The booking is for 6 guests., Your reservation is not confirmed., I booked a table at Blue Lotus.]
  unsupported: [You will be seated on the terrace.]
- question: What did the study find?
  context: In the trial, patients who exercised daily slept better than those who did not. No serious side effects were reported.
  supported: [Daily exercise was linked to better sleep., The trial reported no serious side effects., People who worked out every day had better sleep.]
  contradicted: [Patients who exercised daily slept worse., Serious side effects were reported., Exercise made no difference to sleep.]
  unsupported: [The trial was funded by a sportswear company., Exercise also lowered blood pressure.]
- question: What does the API allow?
  context: The API allows 600 requests per minute. Keys must be sent in the Authorization header. Version 1 is deprecated.
  supported: [You can make up to 600 requests a minute., Put your key in the Authorization header., The rate limit is 600 requests per minute., Version 1 has been deprecated.]
  contradicted: [The API allows 600 requests per second., Keys must be sent in the query string., The limit is 60 requests per minute., Version 2 is deprecated.]
  unsupported: [Responses are cached for an hour.]
- question: 图书馆几点关门？
  context: 图书馆每天上午9点开门，晚上8点关门，周一闭馆。
  supported: [图书馆晚上8点关门。, 图书馆周一不开放。, 开馆时间是早上九点。, The library closes at 8 PM., The library is closed on Mondays.]
  contradicted: [图书馆晚上10点关门。, 图书馆周一正常开放。, 图书馆周三闭馆。, The library opens at 7 AM.]
  unsupported: [馆内设有咖啡厅。, 办理借书证需要押金。, The library has a rooftop garden.]
- question: 公司是谁创办的？
  context: 青云科技由李明于2008年在杭州创立，主要生产工业机器人。
  supported: [青云科技的创始人是李明。, 这家公司成立于2008年。, 公司在杭州成立，主营工业机器人。, 李明。, The company was founded in Hangzhou in 2008.]
  contradicted: [青云科技由王强创立。, 青云科技于2018年创立。, 青云科技是在深圳创立的。, 公司主要生产化妆品。, The company was founded in Beijing.]
  unsupported: [公司已在香港上市。, 公司目前有三千名员工。, Li Ming studied physics in Germany.]
- question: 可以退货吗？
  context: 商品签收后七天内可无理由退货，定制商品不支持退货。
  supported: [签收后7天内可以无理由退货。, 定制的商品不能退。, 您在收到货的七天之内都可以申请退货。, Custom items cannot be returned.]
  contradicted: [签收后十五天内可无理由退货。, 定制商品支持退货。, 所有商品都不能退货。, You can return goods within 30 days.]
  unsupported: [退款会原路返回到您的银行卡。, 退货时会赠送优惠券。]
- question: 上海天气怎么样？
  context: '{"城市": "上海", "天气": "小雨", "气温": 16, "风力": "3级"}'
  supported: [上海现在有小雨，气温16度。, 上海今天下小雨。, 目前风力为三级。, It is raining lightly in Shanghai.]
  contradicted: [上海今天是晴天。, 上海气温26度。, 上海风力8级。, It is 30 degrees in Shanghai.]
  unsupported: [明天会有台风登陆。, 空气质量为优。]
- question: 票价是多少？
  context: "| 票种 | 价格 |\n|---|---|\n| 成人票 | 120元 |\n| 学生票 | 60元 |\n| 儿童票 | 免费 |"
  supported: [成人票120元。, 学生票的价格是六十元。, 儿童不用花钱买票。, A student ticket costs 60 yuan.]
  contradicted: [成人票60元。, 学生票的价格是80元。, 儿童票需要30元。, An adult ticket costs 200 yuan.]
  unsupported: [门票包含一顿午餐。]
- question: 业绩如何？
  context: 去年公司营业收入为3.5亿元，同比增长12%，净利润有所下降。
  supported: [去年营收达到3.5亿元。, 收入比前一年增加了12%。, 净利润减少了。, Revenue grew by 12% last year.]
  contradicted: [去年营业收入同比下降12%。, 去年营业收入为5.3亿元。, 净利润有所上升。, Net profit increased.]
  unsupported: [增长主要来自海外市场。, 董事会决定派发股息。]
- question: 比赛谁赢了？
  context: 在周日的决赛中，广东队以98比91战胜了辽宁队。
  supported: [广东队赢得了决赛。, 辽宁队输给了广东队。, 决赛比分是98比91。]
  contradicted: [辽宁队战胜了广东队。, 广东队战胜了新疆队。, 决赛在周五举行。, 广东队以108比91获胜。]
  unsupported: [现场有两万名观众。, 主教练赛后宣布退休。]
- question: 这个药怎么吃？
  context: 本品每日三次，每次两片，饭后服用。孕妇禁用。
  supported: [每天吃3次，每次2片。, 应在饭后服用。, 孕妇不能服用这个药。, Take it after meals.]
  contradicted: [每日三次，每次四片。, 本品应饭前服用。, 孕妇可以服用。, Pregnant women can take it.]
  unsupported: [服药后可能会头晕。, 需要放在冰箱里冷藏。]
- question: 我的快递到哪了？
  context: '{"tracking_no": "SF8842", "status": "in transit", "location": "Wuhan", "eta_days": 2}'
  supported: [您的快递正在运输中，目前在武汉。, 预计2天后送达。, "Your parcel is on its way, and is now in Wuhan."]
  contradicted: [您的快递已经签收。, 快递目前在成都。, 预计5天后送达。]
  unsupported: [快递员会提前给您打电话。]
- question: 介绍一下这款手机。
  context: 星河X2手机配备6.7英寸屏幕和5000毫安时电池，支持无线充电。机身有黑色和白色两种颜色。该机不带耳机孔，售价3299元。整机保修一年，电池保修半年。
  supported: [星河X2的屏幕为6.7英寸，电池容量是5000毫安时，还可以无线充电。, 这款手机有黑、白两种配色可选，价格为3299元。, 需要注意的是，它没有耳机孔。, 售后方面，整机享有一年保修，而电池的保修期为半年。]
  contradicted: [星河X2的屏幕为6.1英寸，电池容量是5000毫安时，还可以无线充电。, 这款手机不支持无线充电。, 该机带有耳机孔，售价3299元。, 机身有红色和蓝色两种颜色。]
  unsupported: [它搭载了最新的旗舰芯片，拍照效果在同价位中排名第一。, 这款手机支持防水，可以在游泳时使用。]
- question: 怎么申请报销？
  context: 员工出差结束后应在十个工作日内提交报销申请，并附上发票原件。申请由部门经理审批，超过五千元的还需财务总监签字。款项在审批通过后的次月随工资发放。
  supported: [首先，您需要在出差回来后的10个工作日之内提交申请，同时附上原始发票。, 报销申请要先经过部门经理审批。, 如果金额超过5000元，还要请财务总监签字。, 审批通过后，报销款会在下个月和工资一起发放。]
  contradicted: [您需要在出差结束后三十个工作日内提交报销申请。, 报销申请由人事专员审批。, 申请报销时不需要发票。]
  unsupported: [您也可以通过手机应用拍照上传，系统会自动识别金额。, 出差期间每天还有餐饮补贴。]
- question: 这座塔有什么历史？
  context: 望江塔始建于明代，高42米，共七层。清末毁于火灾，1986年按原样重建。现为省级文物保护单位，每年接待游客约二十万人次。
  supported: [望江塔最早建于明朝，一共有7层，高度为42米。, 这座塔在清朝末年被大火烧毁，后来于1986年依照原貌重新修建。, 如今它是省级文物保护单位，每年大约有20万人次前来参观。, The tower was destroyed by fire and rebuilt in 1986.]
  contradicted: [望江塔始建于唐代，高42米。, 这座塔在清末毁于地震，1986年重建。, 望江塔共九层。, The tower is 80 metres tall.]
  unsupported: [相传诗人李白曾在塔上题诗。, 塔内藏有大量珍贵的佛经。]
